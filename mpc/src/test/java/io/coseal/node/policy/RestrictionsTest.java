package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.KEY;
import static io.coseal.node.policy.Samples.NARROW;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.assertAdmitted;
import static io.coseal.node.policy.Samples.assertRefused;
import static io.coseal.node.policy.Samples.certificateWith;
import static io.coseal.node.policy.Samples.client;
import static io.coseal.node.policy.Samples.commonName;
import static io.coseal.node.policy.Samples.crl;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.extension;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.uri;
import static io.coseal.node.policy.Samples.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.PolicyQualifierId;
import org.bouncycastle.asn1.x509.X509ObjectIdentifiers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules that a policy carries beside its first fields. */
class RestrictionsTest {
    private static final String URL = "http://pki.example.com/a";
    private static final ExcludedNames EXCLUDED = new ExcludedNames(
            List.of("secret.example.com", ".below.example.com", "=alone.example.com", "xn--bcher-kva.example.com"),
            List.of("10.9.0.0/16"),
            List.of("ceo@example.com", "board.example.com"),
            List.of(),
            List.of("OU=Board,O=Example"));
    private static final Policy POLICY =
            OPEN.with(new Restrictions(EXCLUDED, List.of("1.2.3"), List.of(URL), false, true, true));

    @ParameterizedTest
    @CsvSource({
        "2,secret.example.com",
        "2,a.b.SECRET.example.com",
        "2,*.example.com",
        "2,*.com",
        "2,*.secret.example.com",
        "2,a.below.example.com",
        "2,alone.example.com",
        "7,10.9.0.1",
        "7,::ffff:10.9.0.1",
        "1,CEO@example.com",
        "1,\"ceo\"@example.com",
        "1,jo@a.board.example.com",
        "6,https://secret.example.com/",
        "6,https://10.9.0.1/",
        "6,https://[::ffff:10.9.0.1]/",
        "6,sip:secret.example.com",
        "4,'O=Example,OU=Board,CN=Jo'",
        "4,'OU=board,O=EXAMPLE'"
    })
    void anAlternativeNameThatCouldStandForAnExcludedOneIsRefused(int kind, String name) {
        assertAdmitted(OPEN, client().name(kind, name).encode());
        assertRefused(POLICY, client().name(kind, name).encode(), "excludedNames");
    }

    @ParameterizedTest
    @CsvSource({
        "2,example.com", "2,nosecret.example.com", "2,*.www.example.com", "2,below.example.com",
                "2,a.alone.example.com", "2,*.example.org",
        "7,10.8.255.255", "1,jo@example.com", "1,ceo@a.example.com", "6,https://www.example.com/", "6,urn:uuid:1",
                "4,'OU=Board,O=Other'"
    })
    void itsNeighboursPass(int kind, String name) {
        assertAdmitted(POLICY, client().name(kind, name).encode());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "secret.example.com.", "secret\u3002example\uff0ecom", "\uff53ecret.example.com",
                        "sec\u00adret.example.com", "\u017fecret.example.com", "s*.example.com",
                "b\u00fccher.example.com", "10.9.0.1", "168361985.", "0xa.9.0.1", "ceo\uff20example.com",
                        "a@b@example.com"
            })
    void soIsACommonNameInAnyOfItsReadings(String name) {
        assertAdmitted(OPEN, commonName(client(), name));
        assertRefused(POLICY, commonName(client(), name), "excludedNames");
    }

    @Test
    void otherKindsOfNameCannotCarryAnExcludedOne() {
        Function<byte[], byte[]> other = name -> certificateWith(
                Extension.subjectAlternativeName, sequence(value(0xa0, hex("06022a03"), value(0xa0, name))));
        assertRefused(POLICY, other.apply(text(0x0c, "ceo@example.com")), "excludedNames");
        assertRefused(POLICY, other.apply(text(0x16, "_ldap.secret.example.com")), "excludedNames");
        assertAdmitted(POLICY, other.apply(text(0x0c, "jo@example.com")));
        assertAdmitted(POLICY, other.apply(hex("0500")));
    }

    @ParameterizedTest
    @CsvSource({"2,example.org", "7,::1", "1,jo@example.org", "6,urn:uuid:1", "6,https://example.org/", "4,CN=Jo Doe"})
    void aWildcardExcludesAWholeKind(int kind, String name) {
        IntFunction<List<String>> all = tag -> tag == kind ? List.of("*") : List.of();
        Policy policy = OPEN.with(new Restrictions(
                new ExcludedNames(all.apply(2), all.apply(7), all.apply(1), all.apply(6), all.apply(4)),
                List.of(),
                List.of(),
                false,
                false,
                true));
        Draft nameless = client().set(tbs -> tbs.setSubject(new X500Name(new RDN[0])));
        assertRefused(policy, nameless.name(kind, name).encode(), "excludedNames");
        assertAdmitted(policy, nameless.name(GeneralName.registeredID, "1.2.3").encode());
    }

    @Test
    void theEntryThatCarriesTheRulesPermitsNoMailbox() {
        Policy policy = edit(NARROW, "\"example.com\",\"jo@partner.org\"", "").with(POLICY.restrictions());
        assertRefused(
                policy,
                client().name(GeneralName.rfc822Name, "jo@restrictions.invalid").encode(),
                "permittedNames");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OCSPSigning", "any"})
    void aResponderIsForTheServiceAndAdministratorsOnly(String purpose) {
        byte[] responder = client().with(Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposes.oid(purpose)))
                .encode();
        Policy policy = edit(POLICY, "codeSigning", "any");
        assertRefused(policy, responder, "respondersForRequesters");
        assertThat(admitAs(PolicyCheck.Role.SERVICE, policy, responder)).isInstanceOf(ToBeSigned.Cert.class);
        assertThat(admitAs(PolicyCheck.Role.ADMINISTRATOR, policy, responder)).isInstanceOf(ToBeSigned.Cert.class);
        assertAdmitted(policy.with(Restrictions.NONE), responder);
    }

    @Test
    void aPolicyMayForbidRespondersToAll() {
        byte[] responder = client().with(
                        Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposeId.id_kp_OCSPSigning))
                .encode();
        assertRefused(
                Policy.forCustodians(Draft.ISSUER, PermittedNames.ANY),
                responder,
                "longestResponderDays",
                "no OCSP responder");
    }

    static Stream<Arguments> pointers() {
        byte[] oid = hex("06022a03");
        Function<String, byte[]> access =
                url -> Der.encode(new AuthorityInformationAccess(X509ObjectIdentifiers.id_ad_ocsp, uri(url)));
        Function<String, byte[]> points = url -> sequence(sequence(value(0xa0, value(0xa0, text(0x86, url)))));
        return Stream.<Function<String, byte[]>>of(
                        url -> certificateWith(Extension.authorityInfoAccess, access.apply(url)),
                        url -> certificateWith(Extension.subjectInfoAccess, access.apply(url)),
                        url -> certificateWith(Extension.cRLDistributionPoints, points.apply(url)),
                        url -> certificateWith(Extension.freshestCRL, points.apply(url)),
                        url -> certificateWith(
                                Extension.certificatePolicies,
                                sequence(sequence(
                                        oid,
                                        sequence(sequence(Der.encode(PolicyQualifierId.id_qt_cps), text(0x16, url)))))),
                        url -> crl(extension(Extension.authorityInfoAccess, access.apply(url))),
                        url -> crl(extension(Extension.freshestCRL, points.apply(url))))
                .map(Arguments::of);
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("pointers")
    void onlyListedAddressesAreGivenToReaders(Function<String, byte[]> pointingTo) {
        Policy policy =
                edit(POLICY, "\"otherExtensions\":[]", "\"otherExtensions\":[\"1.3.6.1.5.5.7.1.11\",\"2.5.29.46\"]");
        assertAdmitted(policy, pointingTo.apply(URL));
        assertRefused(policy, pointingTo.apply(URL + "/../b"), "urls");
        assertAdmitted(policy.with(Restrictions.NONE), pointingTo.apply("http://bank.org/"));
    }

    @Test
    void aListedAddressIsAllowedOnlyAsAUri() {
        byte[] asMailbox = sequence(sequence(Der.encode(X509ObjectIdentifiers.id_ad_ocsp), text(0x81, URL)));
        assertRefused(POLICY, certificateWith(Extension.authorityInfoAccess, asMailbox), "urls");
    }

    /** Clients would never ask whether it is revoked. */
    @Test
    void onlyAResponderIsMarkedAsNeedingNoCheck() {
        Draft responder = client().days(0, 7)
                .with(Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposeId.id_kp_OCSPSigning));
        ASN1ObjectIdentifier noCheck = OCSPObjectIdentifiers.id_pkix_ocsp_nocheck;

        assertRefused(OPEN, client().with(noCheck, DERNull.INSTANCE).encode(), "otherExtensions");
        assertAdmitted(OPEN, responder.with(noCheck, DERNull.INSTANCE).encode());
        assertRefused(
                OPEN,
                responder
                        .with(new ASN1ObjectIdentifier("1.2.3"), DERNull.INSTANCE)
                        .encode(),
                "otherExtensions");
    }

    @Test
    void aCertificateCannotNameAnotherIssuerOfItsCrls() {
        byte[] certificate =
                certificateWith(Extension.cRLDistributionPoints, sequence(sequence(value(0xa2, text(0x86, URL)))));
        assertAdmitted(OPEN, certificate);
        assertRefused(POLICY, certificate, "urls", "another issuer");
    }

    @Test
    void onlyListedPoliciesAreClaimedUnlessTheServiceAsksAndIsExempt() {
        assertAdmitted(POLICY, certificateWith(Extension.certificatePolicies, sequence(sequence(hex("06022a03")))));
        byte[] two = certificateWith(
                Extension.certificatePolicies, sequence(sequence(hex("06022a03")), sequence(hex("06022a04"))));
        assertRefused(POLICY, two, "policyOids", "1.2.4");
        assertThatThrownBy(() -> admitAs(PolicyCheck.Role.ADMINISTRATOR, POLICY, two))
                .hasMessageContaining("policyOids");
        assertThat(admitAs(PolicyCheck.Role.SERVICE, POLICY, two)).isInstanceOf(ToBeSigned.Cert.class);
        Policy bindsService =
                POLICY.with(new Restrictions(EXCLUDED, List.of("1.2.3"), List.of(URL), false, false, true));
        assertThatThrownBy(() -> admitAs(PolicyCheck.Role.SERVICE, bindsService, two))
                .hasMessageContaining("policyOids");
    }

    @Test
    void theServiceIsNeverExemptFromExclusions() {
        assertThatThrownBy(() -> admitAs(
                        PolicyCheck.Role.SERVICE,
                        POLICY,
                        client().name(GeneralName.dNSName, "secret.example.com").encode()))
                .hasMessageContaining("excludedNames");
    }

    @Test
    void aNodeHoldsAPolicyWithARuleThatItDoesNotKnowButSignsNothingUnderIt() {
        PolicyCheck check = new PolicyCheck(KEY, edit(POLICY, "exemptService", "laterRule"), Clock.systemUTC());
        assertThatThrownBy(() -> check.admit(PolicyCheck.parse(crl(), Bytes.EMPTY), true, PolicyCheck.Role.REQUESTER))
                .hasMessageContainingAll("laterRule", "Upgrade");
    }

    private static ToBeSigned admitAs(PolicyCheck.Role asker, Policy policy, byte[] message) {
        return new PolicyCheck(KEY, policy, Clock.systemUTC())
                .admit(PolicyCheck.parse(message, Bytes.EMPTY), false, asker);
    }
}
