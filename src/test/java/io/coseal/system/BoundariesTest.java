package io.coseal.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.coseal.wire.statement.TrustModel;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundariesTest {
    static final JavaClasses SHIPPED = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes") && !location.contains("-tests.jar"))
            .importPackages("io.coseal");

    @Test
    void theCoreIsMathematicsOnly() {
        onlyUses("io.coseal.core..", "org.bouncycastle.crypto..", "org.bouncycastle.util");
        noClasses()
                .that()
                .resideInAPackage("io.coseal.core..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.io..", "java.nio.file..", "java.net..")
                .check(SHIPPED);
    }

    @Test
    void whatRunsInOtherPeoplesServersIsSmall() {
        onlyUses("io.coseal.wire..", "org.bouncycastle..", "com.google.gson..", "org.apache.commons.io..");
        onlyUses("io.coseal.client..", "io.coseal.wire..", "org.bouncycastle..");
        onlyUses("io.coseal.jca..", "io.coseal.client..", "io.coseal.wire..", "org.bouncycastle..");
        onlyUses("io.coseal.ejbca..", "io.coseal.jca..", "io.coseal.wire..", "org.bouncycastle..", "com.keyfactor..");
    }

    @Test
    void noPackagesDependOnEachOtherInACircle() {
        slices().matching("io.coseal.(**)").should().beFreeOfCycles().check(SHIPPED);
    }

    @Test
    void theNodeHasNoSpring() {
        onlyUses(
                "io.coseal.node..",
                "io.coseal.mpc..",
                "io.coseal.core..",
                "io.coseal.wire..",
                "org.bouncycastle..",
                "io.netty..",
                "org.slf4j..",
                "org.sqlite",
                "org.jose4j..",
                "org.xbill.DNS..",
                "org.apache.hc.core5..",
                "org.apache.commons.io..");
        onlyUses(
                "io.coseal.custodian..", "io.coseal.node..", "io.coseal.mpc..", "io.coseal.core..", "io.coseal.wire..");
    }

    @Test
    void protocolsKnowNothingOfCertificatesDisksOrSockets() {
        onlyUses("io.coseal.mpc..", "io.coseal.core..", "io.coseal.wire..", "org.bouncycastle..", "org.slf4j..");
        neverUses(
                "io.coseal.mpc..",
                "java.nio.file..",
                "java.net..",
                "..wire.x509..",
                "..wire.policy..",
                "..wire.roster..",
                "org.bouncycastle.asn1..",
                "org.bouncycastle.cert..");
    }

    @Test
    void theCaKnowsNothingOfNodesSittingsOrHttp() {
        neverUses(
                "..signer.ca..",
                "io.coseal.node..",
                "io.coseal.mpc..",
                "io.coseal.custodian..",
                "..signer.nodes..",
                "..signer.approval..",
                "..signer.web..",
                "org.springframework.web..");
        noClasses()
                .that()
                .resideInAPackage("..signer.ca..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*Sitting.*")
                .check(SHIPPED);
    }

    @Test
    void theTimeComesFromAClock() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..benchmarks..")
                .should()
                .callMethod(Instant.class, "now")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(SHIPPED);
    }

    /** All other code asks a model's {@code TrustScheme}, or asks what the model needs. */
    @Test
    void fewClassesNameATrustModel() {
        assertThat(SHIPPED.get(TrustModel.class).getFieldAccessesToSelf().stream()
                        .filter(access -> access.getName().matches("[A-Z]+")
                                && !access.getOriginOwner().getName().matches("(?i).*bench.*"))
                        .map(access -> access.getOriginOwner().getName().replaceAll(".*\\.|\\$.*", ""))
                        .filter(name -> !name.matches(".*Schemes?|TrustModel")))
                // Defaults, a stored format's default, and Duolithium's client.
                .containsOnly("KeyOptions", "TrustModelOptions", "ClusterSession", "Quarantine", "KeyRecord");
    }

    @Test
    void circuitsKnowNoParticularEngineAndTheThresholdEngineNoParticularSource() {
        onlyUses("io.coseal.mpc.circuit..", "io.coseal.core..", "io.coseal.mpc.engine..", "io.coseal.mpc.link..");
        neverUses("..mpc.threshold..", "..mpc.provider..", "..mpc.ot..");
        neverUses("..mpc.ot..", "..mpc.provider..");
    }

    @Test
    void clientCommandsDoNotTouchSpring() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..signer.cli..", "..signer.admin..", "..signer.cluster..", "..signer.x509..", "..signer.api..")
                .and()
                .haveSimpleNameNotEndingWith("ServerCommand")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(SHIPPED);
    }

    /** Invariant "no assembly". Within a node, shares meet only in an opening, and the transcript tests hold those to the list. */
    @Test
    void theServiceNeverHandlesAShareAndOnlyEnginesAndTheReshareInterpolate() {
        classes()
                .that()
                .haveSimpleName("WholeKey")
                .should()
                .onlyHaveDependentClassesThat()
                .haveNameMatching(
                        ".*\\.(WholeKey|PrivateKeys|KeyCommand|KeyImport|KeyCreation|WholeSecrets|KeyDealing)")
                .check(SHIPPED);
        classes()
                .that()
                .haveSimpleName("WholeSecrets")
                .should()
                .onlyHaveDependentClassesThat()
                .haveNameMatching(".*\\.(WholeSecrets|KeyCreation|combiner\\.KeyDealing)")
                .check(SHIPPED);
        noClasses()
                .that()
                .resideInAnyPackage("io.coseal.signer..", "io.coseal.client..")
                .and()
                .haveSimpleNameNotEndingWith("KeyImport")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io\\.coseal\\.mpc\\.(engine\\..*|majority\\..*|protocol\\.(KeyShare|SharedKey))")
                .check(SHIPPED);
        classes()
                .that()
                .haveSimpleName("Shamir")
                .should()
                .onlyHaveDependentClassesThat()
                .haveNameMatching(
                        "io\\.coseal\\.mpc\\.(majority\\..*|threshold\\..*|combiner\\..*|engine\\.Shamir|custody\\.(SplitShare|ShareHandover)|protocol\\.(Reshare|SharingCheck|WholeSecrets|SignatureRelease))")
                .check(SHIPPED);
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "..mpc.engine..",
                        "..mpc.majority..",
                        "..mpc.threshold..",
                        "..mpc.provider..",
                        "..mpc.ot..",
                        "..mpc.garble..")
                .should()
                .callMethodWhere(com.tngtech.archunit.base.DescribedPredicate.describe(
                        "a share's raw planes", call -> call.getName().equals("planes")))
                .check(SHIPPED);
    }

    private static void neverUses(String own, String... others) {
        noClasses()
                .that()
                .resideInAPackage(own)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(others)
                .check(SHIPPED);
    }

    private static void onlyUses(String own, String... others) {
        String[] allowed = Stream.concat(Stream.of(own, "", "java..", "javax..", "org.jspecify.."), Stream.of(others))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage(own)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed)
                .check(SHIPPED);
    }
}
