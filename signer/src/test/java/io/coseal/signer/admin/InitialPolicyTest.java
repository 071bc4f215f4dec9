package io.coseal.signer.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.client.Api;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a chain's constraints and the profiles become a policy, and what 'policy show' says of an older one. */
class InitialPolicyTest {
    private static final List<String> ANY = List.of("*");
    private static final List<String> NONE = List.of();
    private static final X500Name SUBJECT = Names.parse("CN=Web CA");
    private static final Bytes KEY = Identity.generate("ca").publicPart().publicKey();

    private static Profiles profiles;

    @BeforeAll
    static void readProfiles(@TempDir Path folder) {
        Profiles.writeDefaults(folder.resolve("profiles.json"));
        profiles = Profiles.read(folder.resolve("profiles.json"));
    }

    @Test
    void permittingOneKindClosesTheOthersButNotSubjects() {
        assertThat(names(policy(ca("DNS:example.com"))))
                .isEqualTo(new PermittedNames(List.of("example.com"), NONE, NONE, NONE, ANY, false));
        assertThat(names(policy(ca("DN:O=Example IP:10.0.0.0/8"))))
                .isEqualTo(new PermittedNames(NONE, List.of("10.0.0.0/8"), NONE, NONE, List.of("O=Example"), false));
    }

    @Test
    void exclusionsAloneCloseNothingElse() {
        Policy policy = policy(
                ca(
                        "-DNS:secret.example.com -IP:0.0.0.0/0 -IP:fd00::/8 -email:example.org -URI:.example.net -DN:OU=Board"));
        assertThat(names(policy)).isEqualTo(PermittedNames.ANY);
        assertThat(policy.restrictions().excludedNames())
                .isEqualTo(new ExcludedNames(
                        List.of("secret.example.com"),
                        List.of("0.0.0.0/0", "fd00:0:0:0:0:0:0:0/8"),
                        List.of("example.org"),
                        List.of(".example.net"),
                        List.of("OU=Board")));
    }

    @Test
    void aSubtreeOfOneHostOrOfThoseBelowItPermitsNoMore() {
        Policy policy = policy(ca("email:example.com URI:.example.com email:example.org email:.example.org"));
        assertThat(names(policy))
                .isEqualTo(new PermittedNames(
                        NONE, NONE, List.of("example.com", "example.org"), List.of("example.com"), ANY, false));
        assertThat(policy.restrictions().excludedNames())
                .isEqualTo(new ExcludedNames(NONE, NONE, List.of(".example.com"), List.of("=example.com"), NONE));
    }

    @Test
    void theCasAboveNarrowThePolicyToo() {
        X509CertificateHolder above = ca("DNS:a.example.com DNS:example.org IP:10.0.0.0/8 -DNS:no.example.org");
        Policy inherited = policy(ca(""), above);
        assertThat(names(inherited))
                .isEqualTo(new PermittedNames(
                        List.of("a.example.com", "example.org"), List.of("10.0.0.0/8"), NONE, NONE, ANY, false));
        assertThat(inherited.restrictions().excludedNames().dns()).containsExactly("no.example.org");
        PermittedNames both = names(policy(ca("DNS:example.com DNS:b.example.org DNS:bank.org"), above));
        assertThat(both.dns()).containsExactlyInAnyOrder("a.example.com", "b.example.org");
        assertThat(both.ip()).isEmpty();
    }

    @Test
    void requestersGetTheProfilesAddressesAndTheCasPoliciesButNeverAnyPolicy() {
        assertThat(new InitialPolicy(profiles, "http://pki")
                        .of("web", SUBJECT, ChainConstraints.of(List.of()), List.of("2.5.29.32.0", "1.2.3"), false)
                        .restrictions())
                .isEqualTo(new Restrictions(
                        ExcludedNames.NONE,
                        List.of("1.2.3"),
                        List.of("http://pki/crl/web", "http://pki/ocsp/web", "http://pki/ca/web"),
                        false,
                        true,
                        true));
    }

    @Test
    void aPolicyOfTheFirstReleaseIsWarnedOfAndANewOneIsNot() {
        List<X509CertificateHolder> chain = List.of(ca("DNS:example.com -DNS:secret.example.com -DNS:bank.org"));
        Policy stored =
                Policy.standard("CN=Web CA", new PermittedNames(List.of("example.com"), ANY, ANY, ANY, ANY, true));
        assertThat(PolicySummary.warnings(stored, chain))
                .satisfiesExactly(
                        line -> assertThat(line).contains("open: ip, email, uri, other."),
                        line -> assertThat(line).contains("directoryNames"),
                        line -> assertThat(line).contains("excludes [secret.example.com]"),
                        line -> assertThat(line).contains("policyOids"),
                        line -> assertThat(line).contains("urls"),
                        line -> assertThat(line).contains("respondersForRequesters"));
        assertThat(PolicySummary.warnings(policy(chain.get(0)), chain)).isEmpty();
        assertThat(PolicySummary.warnings(policy(), List.of())).isEmpty();
    }

    @Test
    void permittingOneKindClosesDirectoryNamesUnlessTheyAreListed() {
        assertThat(policy(ca("DNS:example.com")).restrictions().directoryNames())
                .isFalse();
        assertThat(policy(ca("DNS:example.com DN:O=Example")).restrictions().directoryNames())
                .isTrue();
    }

    @Test
    void restrictionsAreNotProposedWhileANodeWouldIgnoreThem() {
        BiFunction<Boolean, Optional<Incidents>, Api.ClusterStatus> node =
                (up, incidents) -> new Api.ClusterStatus(List.of(new Api.NodeStatus(
                        7, up, List.of(), false, List.of(), List.of(), incidents, Optional.empty(), Optional.empty())));

        Proposer.requireEnforceable(policy(), node.apply(true, Optional.of(Incidents.NONE)));
        Proposer.requireEnforceable(policy(), node.apply(false, Optional.empty()));
        Proposer.requireEnforceable(policy().with(Restrictions.NONE), node.apply(true, Optional.empty()));
        assertThatThrownBy(() -> Proposer.requireEnforceable(policy(), node.apply(true, Optional.empty())))
                .hasMessageContaining("nodes [7]");
    }

    @Test
    void administratorsSeeEveryRestrictionInWords() {
        assertThat(String.join("\n", PolicySummary.of(policy(ca("DNS:example.com -DNS:secret.example.com")))))
                .contains(
                        "Excluded names: DNS [secret.example.com]",
                        "http://pki/ocsp/web",
                        "only the service and administrators")
                .doesNotContain("restrictions.invalid");
    }

    private static PermittedNames names(Policy policy) {
        return policy.with(Restrictions.NONE).permittedNames();
    }

    private static Policy policy(X509CertificateHolder... chain) {
        return new InitialPolicy(profiles, "http://pki")
                .of("web", SUBJECT, ChainConstraints.of(List.of(chain)), List.of(), false);
    }

    /** @param constraints with a minus before those that exclude */
    private static X509CertificateHolder ca(String constraints) {
        List<String> all = constraints.isEmpty() ? List.of() : List.of(constraints.split(" "));
        Profile profile = profiles.named("root")
                .constrained(
                        Optional.empty(),
                        all.stream().filter(each -> !each.startsWith("-")).toList(),
                        all.stream()
                                .filter(each -> each.startsWith("-"))
                                .map(each -> each.substring(1))
                                .toList(),
                        List.of());
        TBSCertificate tbs = new CertificateBuilder("web", Algorithm.ML_DSA_65, List.of(), "http://pki")
                .draft(Applicant.of(SUBJECT, KEY), profile, Instant.now())
                .tbs();
        return Certificates.read(Certificates.signed(Bytes.of(Der.encode(tbs)), Bytes.random(8))
                        .toArray())
                .get(0);
    }
}
