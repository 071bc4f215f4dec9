package io.coseal.node.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERGeneralizedTime;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.ocsp.CertID;
import org.bouncycastle.asn1.ocsp.CertStatus;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.ocsp.ResponderID;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.ocsp.SingleResponse;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PolicyCheckTest {
    private static final Algorithm ALGORITHM = Algorithm.ML_DSA_65;
    private static final PermittedNames NAMES = new PermittedNames(
            List.of("example.com"),
            List.of("10.0.0.0/8"),
            List.of("example.com"),
            List.of("example.com"),
            List.of("O=Example"),
            false);
    private static final KeyRecord KEY = Samples.KEY;

    private final PolicyCheck check = new PolicyCheck(KEY, Policy.standard(Draft.ISSUER, NAMES), Clock.systemUTC());

    static Stream<Draft> allowed() {
        return Stream.of(
                draft(),
                draft().days(0, 825),
                draft().subject("CN=Jo Doe,O=Example"),
                draft().name(GeneralName.dNSName, "*.A.Example.COM"),
                draft().name(GeneralName.iPAddress, "10.255.0.1"),
                draft().name(GeneralName.rfc822Name, "jo@example.com"),
                draft().name(GeneralName.uniformResourceIdentifier, "https://a.example.com:8443/x"),
                draft().set(tbs -> tbs.setSubjectPublicKeyInfo(rsa(2048))));
    }

    static Stream<Arguments> forbidden() {
        Stream<Draft> names = Stream.of(
                draft().name(GeneralName.dNSName, "badexample.com"),
                draft().name(GeneralName.dNSName, "example.com.evil.org"),
                draft().name(GeneralName.dNSName, "evil.org\0.example.com"),
                draft().name(GeneralName.dNSName, "*.com"),
                draft().name(GeneralName.iPAddress, "11.0.0.1"),
                draft().name(GeneralName.iPAddress, "::ffff:10.0.0.1"),
                draft().name(GeneralName.rfc822Name, "a@evil.org@example.com"),
                draft().name(GeneralName.uniformResourceIdentifier, "https://example.com@evil.org/"),
                draft().name(GeneralName.registeredID, "1.2.3"),
                draft().subject("CN=evil.org,O=Example"),
                draft().subject("CN=Jo+CN=evil.org,O=Example"),
                draft().subject("CN=8.8.8.8,O=Example"),
                draft().subject("CN=intranet,O=Example"),
                draft().subject("CN=*,O=Example"),
                draft().subject("EMAILADDRESS=a@evil.org,O=Example"),
                draft().subject("CN=Jo,O=Example,O=Other"));
        return Stream.concat(
                names.map(draft -> arguments("permittedNames", draft)),
                Stream.of(
                        arguments("approval", draft().with(Extension.basicConstraints, new BasicConstraints(true))),
                        arguments("approval", draft().with(Extension.keyUsage, new KeyUsage(KeyUsage.cRLSign))),
                        arguments("approval", draft().with(Extension.keyUsage, new KeyUsage(KeyUsage.keyCertSign))),
                        arguments("approval", draft().subject(Draft.ISSUER)),
                        arguments("issuer", draft().set(tbs -> tbs.setIssuer(Names.parse("CN=Other")))),
                        arguments("longestValidityDays", draft().days(0, 826)),
                        arguments("longestValidityDays", draft().days(800, 830)),
                        arguments("longestValidityDays", draft().days(-2, 5)),
                        arguments("smallestRsaBits", draft().set(tbs -> tbs.setSubjectPublicKeyInfo(rsa(2047)))),
                        arguments(
                                "keyTypes",
                                draft().set(tbs -> tbs.setSubjectPublicKeyInfo(new SubjectPublicKeyInfo(
                                        new AlgorithmIdentifier(X9ObjectIdentifiers.id_dsa), new byte[8])))),
                        arguments("keyUsages", draft().without(Extension.keyUsage)),
                        arguments(
                                "keyUsages", draft().with(Extension.keyUsage, new KeyUsage(KeyUsage.dataEncipherment))),
                        arguments("extendedKeyUsages", draft().without(Extension.extendedKeyUsage)),
                        arguments(
                                "extendedKeyUsages",
                                draft().with(
                                                Extension.extendedKeyUsage,
                                                new ExtendedKeyUsage(KeyPurposeId.id_kp_timeStamping))),
                        arguments(
                                "longestResponderDays",
                                draft().days(0, 31)
                                        .with(
                                                Extension.extendedKeyUsage,
                                                new ExtendedKeyUsage(KeyPurposeId.id_kp_OCSPSigning))),
                        arguments(
                                "otherExtensions",
                                draft().with(OCSPObjectIdentifiers.id_pkix_ocsp_nocheck, DERNull.INSTANCE)),
                        arguments("format", draft().set(tbs -> tbs.setSerialNumber(new ASN1Integer(-1)))),
                        arguments("format", new Draft(Algorithm.ML_DSA_44)),
                        arguments("format", draft().with(Extension.basicConstraints, DERNull.INSTANCE))));
    }

    @ParameterizedTest
    @MethodSource("allowed")
    void whatPolicyAllowsIsAdmitted(Draft draft) {
        assertThat(check.admit(PolicyCheck.parse(draft.encode(), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .isInstanceOf(ToBeSigned.Cert.class);
    }

    @ParameterizedTest
    @MethodSource("forbidden")
    void aRefusalNamesItsRule(String rule, Draft draft) {
        assertRefused(rule, draft.encode());
    }

    @Test
    void anApprovalAdmitsACaCertificateButNoLeafOutsidePolicy() {
        assertThat(check.admit(
                        PolicyCheck.parse(
                                draft().with(Extension.basicConstraints, new BasicConstraints(true))
                                        .encode(),
                                Bytes.EMPTY),
                        true,
                        PolicyCheck.Role.REQUESTER))
                .isInstanceOf(ToBeSigned.Cert.class);
        assertThatThrownBy(() -> check.admit(
                        PolicyCheck.parse(draft().subject("CN=evil.org").encode(), Bytes.EMPTY),
                        true,
                        PolicyCheck.Role.REQUESTER))
                .hasMessageContaining("permittedNames");
    }

    @Test
    void rawBytesABareMuTrailingDataAndAContextAreRefused() {
        byte[] valid = draft().encode();
        Stream.of(
                        new byte[0],
                        "hello".getBytes(UTF_8),
                        Bytes.random(64).toArray(),
                        Arrays.copyOf(valid, valid.length + 1),
                        HexFormat.of().parseHex("3080".repeat(50_000)))
                .forEach(bytes -> assertRefused("format", bytes));
        assertThatThrownBy(
                        () -> check.admit(PolicyCheck.parse(valid, Bytes.random(1)), false, PolicyCheck.Role.REQUESTER))
                .hasMessageContaining("empty context");
    }

    @Test
    void aCrlNeedsOurNameANumberAndANearEnd() {
        assertThat(check.admit(
                        PolicyCheck.parse(crl(Draft.ISSUER, 7, true), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .isInstanceOf(ToBeSigned.Crl.class);
        assertRefused("issuer", crl("CN=Other", 7, true));
        assertRefused("longestStatusDays", crl(Draft.ISSUER, 31, true));
        assertRefused("format", crl(Draft.ISSUER, 7, false));
    }

    @Test
    void anOcspResponseVouchesOnlyForOurCertificates() {
        Bytes own = Bytes.digestOf(
                "SHA-1",
                SubjectPublicKeyInfo.getInstance(KEY.publicKey().toArray())
                        .getPublicKeyData()
                        .getBytes());
        assertThat(check.admit(PolicyCheck.parse(ocsp(own, own, true), Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .isInstanceOf(ToBeSigned.OcspResponse.class);
        assertRefused("issuer", ocsp(own, Bytes.random(20), true));
        assertRefused("issuer", ocsp(Bytes.random(20), own, true));
        assertRefused("openEndedOcsp", ocsp(own, own, false));
    }

    @Test
    void theRateRefillsWithTimeAndNeverSavesUpMoreThanAMinute() {
        AtomicLong now = new AtomicLong();
        RateLimit limit = new RateLimit(6, now::get);
        LongSupplier drain = () ->
                Stream.generate(limit::tryAcquire).takeWhile(granted -> granted).count();
        assertThat(drain.getAsLong()).isEqualTo(6);
        now.addAndGet(Duration.ofSeconds(21).toNanos());
        assertThat(drain.getAsLong()).isEqualTo(2);
        now.addAndGet(Duration.ofDays(1).toNanos());
        assertThat(drain.getAsLong()).isEqualTo(6);
    }

    @Test
    void aMutatedCertificateIsAdmittedOrRefusedButNeverCrashesTheCheck() {
        byte[] valid = draft().set(tbs -> tbs.setSubjectPublicKeyInfo(rsa(2048)))
                .name(GeneralName.dNSName, "a.example.com")
                .encode();
        Random random = new Random(2);
        for (int i = 0; i < 5000; i++) {
            byte[] mutant = valid.clone();
            mutant[random.nextInt(valid.length)] ^= (byte) (1 << random.nextInt(8));
            assertThat(catchThrowable(() ->
                            check.admit(PolicyCheck.parse(mutant, Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER)))
                    .matches(thrown -> thrown == null || thrown instanceof CosealException);
        }
    }

    private void assertRefused(String rule, byte[] message) {
        assertThatThrownBy(
                        () -> check.admit(PolicyCheck.parse(message, Bytes.EMPTY), false, PolicyCheck.Role.REQUESTER))
                .isInstanceOf(CosealException.class)
                .hasMessageStartingWith("policy rule \"" + rule + "\"");
    }

    private static Draft draft() {
        return new Draft(ALGORITHM);
    }

    private static SubjectPublicKeyInfo rsa(int bits) {
        return new SubjectPublicKeyInfo(
                new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                Der.encode(new RSAPublicKey(BigInteger.ONE.setBit(bits - 1), BigInteger.valueOf(65537))));
    }

    private static byte[] crl(String issuer, int days, boolean numbered) {
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(ALGORITHM.identifier());
        list.setIssuer(Names.parse(issuer));
        list.setThisUpdate(Draft.day(0));
        list.setNextUpdate(Draft.day(days));
        list.addCRLEntry(new ASN1Integer(5), Draft.day(0), CRLReason.keyCompromise);
        if (numbered) {
            list.setExtensions(
                    new Extensions(new Extension(Extension.cRLNumber, false, Der.encode(new ASN1Integer(1)))));
        }
        return Der.encode(list.generateTBSCertList());
    }

    private static byte[] ocsp(Bytes responderKey, Bytes issuerKey, boolean ends) {
        ASN1GeneralizedTime now = new DERGeneralizedTime(Draft.day(0).getDate());
        CertID id = new CertID(
                new AlgorithmIdentifier(OIWObjectIdentifiers.idSHA1),
                new DEROctetString(new byte[20]),
                new DEROctetString(issuerKey.toArray()),
                new ASN1Integer(5));
        return Der.encode(new ResponseData(
                new ResponderID(new DEROctetString(responderKey.toArray())),
                now,
                new DERSequence(new SingleResponse(id, new CertStatus(), now, ends ? now : null, (Extensions) null)),
                (Extensions) null));
    }
}
