package io.coseal.node;

import static io.coseal.node.BuiltInCa.CLUSTER;
import static io.coseal.node.BuiltInCa.ID;
import static io.coseal.node.BuiltInCa.OPEN;
import static io.coseal.node.BuiltInCa.SIGNERS;
import static io.coseal.node.BuiltInCa.credential;
import static io.coseal.node.BuiltInCa.crl;
import static io.coseal.node.BuiltInCa.draft;
import static io.coseal.node.BuiltInCa.serialOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.policy.Proof;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.ToBeSigned;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "nodes check the proof", against a service that alters, replays and invents orders. */
class CallerProofTest {
    private static final String PROFILE = "tls-server";
    private static final String CRL_URL = "http://pki.example/crl";
    private static final Identity ANN = CLUSTER.requester();
    private static final ProfileTerms TERMS = new ProfileTerms(
            PROFILE, 30, List.of(KeyUsageBit.DIGITAL_SIGNATURE), List.of("serverAuth"), List.of(), Optional.empty());
    private static final PermittedNames TEAM =
            new PermittedNames(List.of("example.com"), List.of(), List.of(), List.of(), List.of("*"), false);

    private static BuiltInCa strict;
    private static BuiltInCa lenient;
    private static Lab lab;

    @BeforeAll
    static void start(@TempDir Path folder) {
        lab = new Lab(folder);
        strict = new BuiltInCa(lab, "strict", OPEN.with(Optional.of(Proof.CALLER))).recorded();
        lenient = new BuiltInCa(lab, "lenient", OPEN).recorded();
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    @Test
    void anOrderGivesOneCertificateInItsCallersNameEvenAfterARestart() {
        byte[] leaf = draft().encode();
        Optional<Signed> order = Optional.of(ANN.sign(order(strict, leaf)));
        strict.sign(leaf, ANN.name(), PROFILE, order);
        strict.restart();
        lenient.restart();

        assertThatThrownBy(() -> strict.sign(draft().encode(), ANN.name(), PROFILE, order))
                .hasMessageContaining("used for another certificate");
        strict.sign(leaf, ANN.name(), PROFILE, order);
        assertThat(strict.history(2, serialOf(leaf)).entries())
                .hasSize(2)
                .first()
                .asString()
                .contains("requester via service");
    }

    @Test
    void theCertificateIsWhatWasOrdered() {
        Supplier<Draft> wanted = () -> pointing(draft().name(GeneralName.dNSName, "a.example.com"), CRL_URL);
        ProfileTerms terms = new ProfileTerms(
                PROFILE, 30, TERMS.keyUsages(), TERMS.extendedKeyUsages(), List.of(), Optional.of(CRL_URL));
        Optional<Signed> order =
                Optional.of(ANN.sign(order(strict, wanted.get().encode(), Optional.empty(), Optional.of(terms), 60)));
        SubjectPublicKeyInfo thiefs =
                SubjectPublicKeyInfo.getInstance(ANN.publicPart().publicKey().toArray());
        GeneralNames more = new GeneralNames(Stream.of("a.example.com", "www.example.com")
                .map(host -> new GeneralName(GeneralName.dNSName, host))
                .toArray(GeneralName[]::new));
        String otherProfile = "not of profile tls-server";

        Map.ofEntries(
                        Map.entry(wanted.get().set(tbs -> tbs.setSubjectPublicKeyInfo(thiefs)), "in its key"),
                        Map.entry(wanted.get().subject("CN=bank.example.com"), "in its subject"),
                        Map.entry(
                                wanted.get().with(Extension.subjectAlternativeName, more), "in its alternative names"),
                        Map.entry(wanted.get().without(Extension.subjectAlternativeName), "in its alternative names"),
                        Map.entry(wanted.get().days(1, 30), "in its start"),
                        Map.entry(wanted.get().days(0, 31), otherProfile),
                        Map.entry(purpose(wanted.get(), KeyPurposeId.id_kp_codeSigning), otherProfile),
                        Map.entry(
                                wanted.get().with(Extension.keyUsage, new KeyUsage(KeyUsage.nonRepudiation)),
                                otherProfile),
                        Map.entry(
                                wanted.get()
                                        .with(
                                                Extension.certificatePolicies,
                                                new CertificatePolicies(
                                                        new PolicyInformation(new ASN1ObjectIdentifier("1.2.3")))),
                                otherProfile),
                        Map.entry(wanted.get().without(Extension.cRLDistributionPoints), otherProfile),
                        Map.entry(pointing(wanted.get(), "http://pki.example/none"), otherProfile))
                .forEach((altered, why) -> assertThatThrownBy(
                                () -> strict.sign(altered.encode(), ANN.name(), PROFILE, order))
                        .hasMessageContaining(why));
        byte[] leaf = wanted.get().encode();
        assertThatThrownBy(() -> strict.sign(leaf, ANN.name(), "tls-client", order))
                .hasMessageContaining("in its profile");
        assertThatThrownBy(() -> lenient.sign(leaf, ANN.name(), PROFILE, order)).hasMessageContaining("in its CA");
        strict.sign(leaf, ANN.name(), PROFILE, order);
    }

    @Test
    void anOrderIsFreshWholeAndItsCallersOwn() {
        byte[] leaf = draft().encode();
        Signed good = ANN.sign(order(strict, leaf));
        Map.of(
                        new Signed(Bytes.of(Json.bytes(order(strict, leaf))), good.endorsements()),
                        "not signed by requester",
                        CLUSTER.administrator().countersign(good),
                        "not signed by requester",
                        ANN.sign(order(strict, leaf, Optional.empty(), Optional.of(TERMS), -1)),
                        "the order expired",
                        ANN.sign(order(strict, leaf, Optional.of(29), Optional.of(TERMS), 60)),
                        "in its validity",
                        ANN.sign(order(strict, leaf, Optional.empty(), Optional.empty(), 60)),
                        "does not say what profile")
                .forEach((order, why) -> assertThatThrownBy(
                                () -> strict.sign(leaf, ANN.name(), PROFILE, Optional.of(order)))
                        .hasMessageContaining(why));
        Commission commission = new Commission(ANN.name(), PROFILE, Optional.of(good));
        assertThatThrownBy(() -> strict.sign(ANN, leaf, Optional.empty(), Optional.of(commission)))
                .hasMessageContaining("only the service asks");
        assertThatThrownBy(() -> strict.sign(crl(1), ANN.name(), PROFILE, Optional.of(good)))
                .hasMessageContaining("only for a certificate");
    }

    @Test
    void underTheCallersProofTheServicesWordGetsOnlyCrlsAndItsResponder() {
        byte[] leaf = draft().encode();
        String why = "needs the caller's own signature";
        assertThatThrownBy(() -> strict.sign(leaf)).hasMessageContaining(why);
        assertThatThrownBy(() -> strict.sign(leaf, "admin", PROFILE, Optional.empty()))
                .hasMessageContaining(why);
        assertThatThrownBy(() -> strict.sign(
                        leaf, "service", PROFILE, Optional.of(CLUSTER.service().sign(order(strict, leaf)))))
                .hasMessageContaining(why);
        KeyPurposeId[] both = {KeyPurposeId.id_kp_OCSPSigning, KeyPurposeId.id_kp_clientAuth};
        Stream.of(
                        responder().with(Extension.extendedKeyUsage, new ExtendedKeyUsage(both)),
                        responder()
                                .with(
                                        Extension.keyUsage,
                                        new KeyUsage(KeyUsage.digitalSignature | KeyUsage.nonRepudiation)),
                        responder().name(GeneralName.dNSName, "www.example.com"),
                        responder().subject("CN=www.example.com"),
                        responder().subject("CN=www.example.com,CN=OCSP responder of strict"),
                        responder().subject("EMAILADDRESS=ann@example.com,CN=OCSP responder of strict"))
                .forEach(disguised -> assertThatThrownBy(() -> strict.sign(disguised.encode()))
                        .hasMessageContaining(why));

        strict.sign(responder().encode());
        strict.sign(crl(1));
    }

    @Test
    void underTheServicesProofItsWordIsLoggedAsSuchAndItsProfilesCount() {
        byte[] leaf = draft().encode();
        lenient.sign(leaf, ANN.name(), PROFILE, Optional.empty());
        assertThat(lenient.history(1, serialOf(leaf)).entries().get(0)).contains("service for requester");

        byte[] longer =
                draft().days(0, 60).name(GeneralName.dNSName, "www.example.com").encode();
        lenient.sign(longer, ANN.name(), PROFILE, Optional.of(ANN.sign(order(lenient, leaf))));
        for (String stranger : List.of("mallory", "node-1", "ann")) {
            assertThatThrownBy(() -> lenient.sign(draft().encode(), stranger, PROFILE, Optional.empty()))
                    .hasMessageContaining("neither a caller");
        }
    }

    @Test
    void aCredentialGetsOnlyItsScopeAndNothingOnceItIsRemoved() {
        Identity team = Identity.generate("team");
        Entry.Stated grant = BuiltInCa.decision(new Act.AddCredential(credential(team, "lenient", TEAM, TERMS)));
        lenient.keep(SIGNERS, grant);
        byte[] leaf = draft().encode();
        lenient.sign(leaf, "team", PROFILE, Optional.of(team.sign(order(lenient, leaf))));

        Map.of(
                        draft().name(GeneralName.dNSName, "bank.org"),
                        "outside the scope of credential team",
                        draft().name(GeneralName.directoryName, "CN=Administrator"),
                        "outside the scope of credential team",
                        draft().days(0, 31),
                        "only for these profiles",
                        purpose(draft(), KeyPurposeId.id_kp_codeSigning),
                        "only for these profiles",
                        responder(),
                        "can sign OCSP responses")
                .forEach((draft, why) -> assertThatThrownBy(
                                () -> lenient.sign(draft.encode(), "team", PROFILE, Optional.empty()))
                        .hasMessageContaining(why));
        assertThatThrownBy(() -> lenient.sign(draft().encode(), "team", "other", Optional.empty()))
                .hasMessageContaining("only for these profiles");
        assertThatThrownBy(() -> strict.sign(leaf, "team", PROFILE, Optional.of(team.sign(order(strict, leaf)))))
                .hasMessageContaining("only for CA lenient");
        assertThatThrownBy(() -> lenient.sign(team, leaf, Optional.empty(), Optional.empty()))
                .hasMessageContaining("not signed by anyone");

        lenient.decide(new Act.RemoveCredential("team"));
        Signed approval = ((Fact.Decision) grant.fact()).approval().proposal();
        lenient.keep(SIGNERS, BuiltInCa.state(new Fact.Decision(BuiltInCa.witnessed(approval, 5))));
        assertThatThrownBy(() -> lenient.sign(draft().encode(), "team", PROFILE, Optional.empty()))
                .hasMessageContaining("nor a credential in force");
    }

    @Test
    void aCredentialEndsAtItsExpiry() {
        lenient.decide(new Act.AddCredential(credential(Identity.generate("old"), "lenient", TEAM)
                .until(Instant.now().minusSeconds(1))));
        assertThatThrownBy(() -> lenient.sign(draft().encode(), "old", PROFILE, Optional.empty()))
                .hasMessageContaining("credential old expired");
    }

    @Test
    void aListOfRequestersStopsNeitherCrlsNorTheResponderButHoldsForAllElse() {
        Policy policy = Policy.forOutsideCa(Draft.ISSUER, "requester")
                .with(new Restrictions(ExcludedNames.NONE, List.of("*"), List.of("*"), false, true, true));
        BuiltInCa ca = new BuiltInCa(lab, "listed", policy);
        byte[] leaf = draft().encode();
        Optional<Signed> order = Optional.of(ANN.sign(order(ca, leaf)));
        assertThatThrownBy(() -> ca.sign(leaf, ANN.name(), PROFILE, order)).hasMessageContaining("no built-in CA");
        ca.recorded();

        ca.sign(crl(1));
        ca.sign(responder().encode());
        ca.sign(leaf, ANN.name(), PROFILE, order);
        assertThatThrownBy(() -> ca.sign(draft().encode())).hasMessageContaining("service may not use");
        assertThatThrownBy(() -> ca.sign(draft().encode(), "admin", PROFILE, Optional.empty()))
                .hasMessageContaining("service may not use");
        byte[] responder = responder().encode();
        assertThatThrownBy(() -> ca.sign(responder, ANN.name(), PROFILE, Optional.of(ANN.sign(order(ca, responder)))))
                .hasMessageContaining("respondersForRequesters");
        Identity unlisted = Identity.generate("unlisted");
        ca.decide(new Act.AddCredential(credential(unlisted, "listed", TEAM)));
        assertThatThrownBy(() -> ca.sign(leaf, "unlisted", PROFILE, Optional.of(unlisted.sign(order(ca, leaf)))))
                .hasMessageContaining("unlisted may not use");
    }

    private static CertificateOrder order(BuiltInCa ca, byte[] like) {
        return order(ca, like, Optional.empty(), Optional.of(TERMS), 60);
    }

    private static CertificateOrder order(
            BuiltInCa ca, byte[] like, Optional<Integer> days, Optional<ProfileTerms> terms, int seconds) {
        ToBeSigned.Cert model = ToBeSigned.Cert.onRecord(Bytes.of(like));
        return new CertificateOrder(
                ID,
                ca.name,
                Bytes.of(Der.encode(model.tbs().getSubject())),
                Bytes.digestOf(Der.encode(model.tbs().getSubjectPublicKeyInfo())),
                Bytes.of(Der.encode(new GeneralNames(model.alternativeNames().toArray(GeneralName[]::new)))),
                PROFILE,
                days,
                terms,
                Bytes.random(16),
                Instant.now().plusSeconds(seconds),
                Optional.empty());
    }

    private static Draft responder() {
        return purpose(draft(), KeyPurposeId.id_kp_OCSPSigning)
                .subject("CN=OCSP responder of strict")
                .days(0, 7);
    }

    private static Draft purpose(Draft draft, KeyPurposeId purpose) {
        return draft.with(Extension.extendedKeyUsage, new ExtendedKeyUsage(purpose));
    }

    private static Draft pointing(Draft draft, String url) {
        GeneralNames place = new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, url));
        DistributionPoint[] points = {new DistributionPoint(new DistributionPointName(place), null, null)};
        return draft.with(Extension.cRLDistributionPoints, new CRLDistPoint(points));
    }
}
