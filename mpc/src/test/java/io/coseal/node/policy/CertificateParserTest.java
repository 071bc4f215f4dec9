package io.coseal.node.policy;

import static io.coseal.node.policy.Samples.EXTENSIONS;
import static io.coseal.node.policy.Samples.OPEN;
import static io.coseal.node.policy.Samples.SUBJECT;
import static io.coseal.node.policy.Samples.SUBJECT_KEY;
import static io.coseal.node.policy.Samples.VALIDITY;
import static io.coseal.node.policy.Samples.admit;
import static io.coseal.node.policy.Samples.assertAdmitted;
import static io.coseal.node.policy.Samples.assertRefused;
import static io.coseal.node.policy.Samples.certificateWith;
import static io.coseal.node.policy.Samples.draft;
import static io.coseal.node.policy.Samples.edit;
import static io.coseal.node.policy.Samples.extension;
import static io.coseal.node.policy.Samples.generalizedDay;
import static io.coseal.node.policy.Samples.hex;
import static io.coseal.node.policy.Samples.rdn;
import static io.coseal.node.policy.Samples.replace;
import static io.coseal.node.policy.Samples.request;
import static io.coseal.node.policy.Samples.rsa;
import static io.coseal.node.policy.Samples.sequence;
import static io.coseal.node.policy.Samples.text;
import static io.coseal.node.policy.Samples.value;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.spec.ECGenParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSASSAPSSparams;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.PolicyQualifierId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is refused under any policy, approved or not. */
class CertificateParserTest {
    private static final byte[] URL = text(0x86, "http://example.com/a");
    private static final byte[] OID = hex("06022a03");
    private static final byte[] CPS = Der.encode(PolicyQualifierId.id_qt_cps);
    private static final byte[] NOTICE = Der.encode(PolicyQualifierId.id_qt_unotice);
    private static final byte[] POINT = value(0xa0, value(0xa0, URL));
    private static final byte[] DIRECTORY = value(0xa4, Der.encode(Names.parse("CN=Jo")));

    /** Each extension's well-formed value, and then spoilt ones. */
    static Stream<Arguments> keysAndNames() {
        return Stream.of(
                forms(
                        Extension.basicConstraints,
                        hex("3000"),
                        hex("3003010100"),
                        hex("3003020101"),
                        hex("30060101ff0201ff"),
                        hex("30090101ff020101020101"),
                        hex("3003010101")),
                forms(Extension.keyUsage, hex("03020780"), hex("0303008000"), hex("0303068040"), hex("030100")),
                forms(
                        Extension.extendedKeyUsage,
                        Der.encode(new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth)),
                        hex("3000"),
                        hex("30020500")),
                forms(
                        Extension.subjectKeyIdentifier,
                        hex("040101"),
                        hex("0400"),
                        hex("0500"),
                        hex("04810101"),
                        hex("04010100"),
                        new byte[0]),
                forms(
                        Extension.authorityKeyIdentifier,
                        sequence(hex("800101"), value(0xa1, DIRECTORY), hex("820101")),
                        hex("3000"),
                        hex("0500"),
                        hex("3006800101800102"),
                        hex("3006800101820101"),
                        sequence(hex("800101"), value(0xa1, DIRECTORY)),
                        hex("30028000"),
                        sequence(hex("800101"), hex("a100"), hex("820101"))),
                forms(
                        Extension.subjectAlternativeName,
                        sequence(URL, value(0xa0, OID, value(0xa0, text(0x0c, "a")))),
                        hex("3000"),
                        hex("30028200"),
                        sequence(text(0x82, "\u00e9.example.com")),
                        sequence(value(0xa0, OID)),
                        sequence(value(0xa0, OID, value(0xa0, text(0x0c, "a".repeat(2048))))),
                        sequence(value(0xa0, OID, value(0xa0, text(0x0c, "a")), OID)),
                        sequence(value(0xa4, hex("3000"))),
                        sequence(value(0xa4, hex("30023100")))),
                forms(Extension.issuerAlternativeName, sequence(URL), hex("3000"), sequence(text(0x86, "a:\u00e9"))));
    }

    static Stream<Arguments> pointersAndConstraints() {
        return Stream.of(
                forms(
                        Extension.authorityInfoAccess,
                        sequence(sequence(OID, URL)),
                        hex("3000"),
                        sequence(sequence(OID)),
                        sequence(sequence(OID, hex("8600")))),
                forms(
                        Extension.subjectInfoAccess,
                        sequence(sequence(OID, URL)),
                        hex("3000"),
                        sequence(sequence(OID, text(0x86, "/a")))),
                forms(
                        Extension.cRLDistributionPoints,
                        sequence(
                                sequence(POINT, hex("81020640"), value(0xa2, DIRECTORY)),
                                sequence(value(0xa2, DIRECTORY))),
                        hex("3000"),
                        hex("30023000"),
                        sequence(sequence(POINT, POINT)),
                        sequence(sequence(hex("a002a000"))),
                        sequence(sequence(POINT, hex("a200"))),
                        sequence(sequence(value(0xa0, value(0xa1, sequence(OID, text(0x0c, "a"))))))),
                forms(
                        Extension.freshestCRL,
                        sequence(sequence(POINT)),
                        hex("3000"),
                        sequence(sequence(value(0xa0, value(0xa0, text(0x86, "http://a}/")))))),
                forms(
                        Extension.certificatePolicies,
                        sequence(sequence(
                                OID,
                                sequence(
                                        sequence(CPS, text(0x16, "http://a/")),
                                        sequence(NOTICE, sequence(text(0x0c, "Hello")))))),
                        hex("3000"),
                        sequence(sequence(OID), sequence(OID)),
                        sequence(sequence(OID, hex("3000"))),
                        sequence(sequence(OID, sequence(sequence(CPS, hex("0500"))))),
                        sequence(sequence(OID, sequence(sequence(NOTICE, hex("30020500"))))),
                        sequence(sequence(OID, sequence(hex("0500"))))),
                forms(
                        Extension.nameConstraints,
                        sequence(value(0xa0, sequence(hex("8200"))), value(0xa1, sequence(DIRECTORY))),
                        hex("3000"),
                        hex("3002a000"),
                        hex("3002a100"),
                        sequence(value(0xa1, sequence(URL, hex("810101"))))),
                forms(Extension.policyConstraints, hex("3003800100"), hex("3000"), hex("3006800100800101")),
                forms(
                        Extension.policyMappings,
                        sequence(sequence(OID, OID)),
                        hex("3000"),
                        sequence(sequence(OID)),
                        sequence(sequence(OID, OID, OID))),
                forms(Extension.inhibitAnyPolicy, hex("020100"), hex("0201ff")),
                forms(OCSPObjectIdentifiers.id_pkix_ocsp_nocheck, hex("0500"), hex("3000")),
                forms(new ASN1ObjectIdentifier("1.2.3"), hex("3000"), hex("30800000"), hex("ff")));
    }

    private static Arguments forms(ASN1ObjectIdentifier oid, byte[] sound, byte[]... spoilt) {
        return arguments(oid, sound, List.of(spoilt));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"keysAndNames", "pointersAndConstraints"})
    void everyExtensionIsParsedStrictly(ASN1ObjectIdentifier oid, byte[] sound, List<byte[]> spoilt) {
        Policy policy = edit(OPEN, "\"otherExtensions\":[]", "\"otherExtensions\":[\"" + oid + "\"]");
        assertAdmitted(policy, certificateWith(oid, sound));
        assertThat(spoilt)
                .allSatisfy(value -> assertRefused(policy, certificateWith(oid, value), "format", oid.getId()));
    }

    static Stream<Arguments> malformed() {
        byte[] sound = draft().encode();
        byte[] start = Der.encode(Draft.day(0));
        byte[] end = Der.encode(Draft.day(9));
        String year = Draft.day(300).getTime().substring(2, 4);
        byte[] usage = extension(Extension.keyUsage, hex("03020780"));
        byte[] name = text(0x0c, "Jo");
        Stream<Arguments> subjects = Stream.of(
                        hex("3100"),
                        value(0x31, sequence(Der.encode(BCStyle.CN), name, name)),
                        rdn(BCStyle.O, text(0x04, "Example")),
                        rdn(BCStyle.O, hex("03020000")),
                        rdn(BCStyle.O, text(0x0c, "Example\0")),
                        rdn(BCStyle.O, hex("0c02c0ae")),
                        rdn(BCStyle.O, text(0x13, "J\u00f6")),
                        rdn(BCStyle.O, text(0x16, "J\u00f6")),
                        rdn(BCStyle.O, hex("1402c3b6")),
                        rdn(BCStyle.O, hex("1c03000041")),
                        rdn(BCStyle.O, hex("1c0400110000")),
                        rdn(BCStyle.O, hex("1e02d800")),
                        new byte[0])
                .map(part -> arguments(
                        "subject " + HexFormat.of().formatHex(part), replace(sound, SUBJECT, sequence(part))));
        Stream<Arguments> ends = Stream.of(
                        text(0x17, year + "1231235960Z"),
                        text(0x17, year + "12312359Z"),
                        text(0x17, year + "1231235959+0100"),
                        text(0x17, year + "1131000000Z"),
                        text(0x18, "20" + year + "1231235959Z"),
                        text(0x18, "20491231235959Z"),
                        text(0x18, "20501231235959.5Z"),
                        text(0x18, "20501231235959"))
                .map(time -> arguments(
                        "end " + new String(time, US_ASCII).substring(2),
                        replace(sound, VALIDITY, sequence(start, time))));
        return Stream.of(
                        subjects,
                        ends,
                        Stream.of(
                                arguments("version 2", replace(sound, 0, hex("a003020101"))),
                                arguments("serial 0", replace(sound, 1, hex("020100"))),
                                arguments("serial of 21 octets", replace(sound, 1, hex("0215" + "01".repeat(21)))),
                                arguments(
                                        "a start as GeneralizedTime",
                                        replace(sound, VALIDITY, sequence(generalizedDay(0), end))),
                                arguments("three times", replace(sound, VALIDITY, sequence(start, end, end))),
                                arguments("an empty part of the issuer", replace(sound, 3, hex("30023100"))),
                                arguments(
                                        "issuer's unique id",
                                        edit(sound, fields -> fields.add(EXTENSIONS, hex("81020001")))),
                                arguments(
                                        "subject's unique id",
                                        edit(sound, fields -> fields.add(EXTENSIONS, hex("82020001")))),
                                arguments("no extension in the list", replace(sound, EXTENSIONS, hex("a3023000"))),
                                arguments(
                                        "an extension twice",
                                        replace(sound, EXTENSIONS, value(0xa3, sequence(usage, usage)))),
                                arguments("two lists", edit(sound, fields -> fields.add(fields.get(EXTENSIONS)))),
                                arguments(
                                        "no subject, and names that may be ignored",
                                        replace(
                                                certificateWith(Extension.subjectAlternativeName, sequence(URL)),
                                                SUBJECT,
                                                hex("3000")))))
                .flatMap(cases -> cases);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("malformed")
    void aMalformedCertificateIsRefusedEvenWithApproval(String what, byte[] certificate) {
        assertThatThrownBy(() -> admit(OPEN, certificate, true)).hasMessageStartingWith("policy rule \"format\"");
    }

    @Test
    void anOlderVersionIsRefusedEvenWithNoExtensions() {
        byte[] version2 = replace(draft().encode(), 0, hex("a003020101"));
        assertRefused(OPEN, edit(version2, fields -> fields.remove(EXTENSIONS)), "format", "version 3");
    }

    @Test
    void unusualButSoundCertificatesPass() {
        byte[] sound = draft().encode();
        assertAdmitted(OPEN, replace(sound, 1, hex("0214" + "01".repeat(20))));
        assertAdmitted(
                OPEN,
                replace(
                        sound,
                        SUBJECT,
                        sequence(
                                rdn(BCStyle.O, text(0x14, "J\u00f6rg")), rdn(BCStyle.OU, text(0x13, "R&D_1")),
                                rdn(BCStyle.UNIQUE_IDENTIFIER, hex("03020001")),
                                        rdn(BCStyle.POSTAL_ADDRESS, sequence(text(0x0c, "Here"))))));
        byte[] lasting = replace(
                draft().with(Extension.basicConstraints, new BasicConstraints(0))
                        .encode(),
                VALIDITY,
                sequence(text(0x17, "491231235959Z"), text(0x18, "20500101000000Z")));
        assertThat(admit(OPEN, lasting, true)).isInstanceOf(ToBeSigned.Cert.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"P-256", "P-384", "P-521", "Ed25519", "Ed448", "ML-DSA-44", "ML-DSA-65", "ML-DSA-87"})
    void aKeyHasExactlyItsOwnEncoding(String type) throws Exception {
        boolean curve = type.startsWith("P-");
        KeyPairGenerator generator = KeyPairGenerator.getInstance(curve ? "EC" : type, Algorithm.provider());
        if (curve) {
            generator.initialize(new ECGenParameterSpec(type));
        }
        SubjectPublicKeyInfo key = SubjectPublicKeyInfo.getInstance(
                generator.generateKeyPair().getPublic().getEncoded());
        byte[] bits = key.getPublicKeyData().getOctets();
        assertAdmitted(OPEN, withKey(key.getAlgorithm(), bits));
        assertRefused(edit(OPEN, ",\"" + type + "\"", ""), withKey(key.getAlgorithm(), bits), "keyTypes", type);
        assertRefused(OPEN, withKey(key.getAlgorithm(), Arrays.copyOf(bits, bits.length + 1)), "format", "key");
        assertRefused(OPEN, withKey(key.getAlgorithm(), new byte[1]), "format", "key");
        bits[bits.length - 1] &= (byte) 0xfe;
        assertRefused(
                OPEN,
                replace(
                        draft().encode(),
                        SUBJECT_KEY,
                        sequence(Der.encode(key.getAlgorithm()), value(0x03, hex("01"), bits))),
                "format",
                "key");
        if (curve) {
            bits[bits.length - 1] ^= 2;
            assertRefused(OPEN, withKey(key.getAlgorithm(), bits), "format", "key");
            assertRefused(
                    OPEN,
                    withKey(
                            new AlgorithmIdentifier(
                                    (ASN1ObjectIdentifier) key.getAlgorithm().getParameters()),
                            bits),
                    "keyTypes");
        } else {
            assertRefused(
                    OPEN,
                    withKey(new AlgorithmIdentifier(key.getAlgorithm().getAlgorithm(), DERNull.INSTANCE), bits),
                    "format",
                    "key");
        }
    }

    @Test
    void anRsaKeyIsOddAndPositiveWithASoundExponentAndParameters() {
        AlgorithmIdentifier rsa = rsa(2048).getAlgorithm();
        BigInteger n = BigInteger.ONE.setBit(2047);
        BigInteger e = BigInteger.valueOf(3);
        BiFunction<BigInteger, BigInteger, byte[]> key = (modulus, exponent) ->
                sequence(Der.encode(new ASN1Integer(modulus)), Der.encode(new ASN1Integer(exponent)));
        assertAdmitted(OPEN, withKey(rsa, key.apply(n, e)));
        assertAdmitted(OPEN, withKey(rsa, key.apply(n, e.setBit(255))));
        assertAdmitted(OPEN, withKey(new AlgorithmIdentifier(PKCSObjectIdentifiers.id_RSASSA_PSS), key.apply(n, e)));
        assertAdmitted(
                OPEN,
                withKey(
                        new AlgorithmIdentifier(PKCSObjectIdentifiers.id_RSASSA_PSS, new RSASSAPSSparams()),
                        key.apply(n, e)));
        assertThat(List.of(
                        withKey(rsa, key.apply(n.negate(), e)),
                        withKey(rsa, key.apply(n.clearBit(0), e)),
                        withKey(rsa, key.apply(n, BigInteger.ONE)),
                        withKey(rsa, key.apply(n, BigInteger.TEN)),
                        withKey(rsa, key.apply(n, e.setBit(256))),
                        withKey(new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption), key.apply(n, e)),
                        withKey(
                                new AlgorithmIdentifier(PKCSObjectIdentifiers.id_RSASSA_PSS, new ASN1Integer(1)),
                                key.apply(n, e))))
                .allSatisfy(certificate -> assertRefused(OPEN, certificate, "format", "key"));
    }

    @Test
    void aRequestIsForTheKeysOwnNameAndNeedsApproval() {
        assertThat(admit(OPEN, request(), true)).isInstanceOf(ToBeSigned.Request.class);
        assertRefused(OPEN, request(), "approval");
        assertThatThrownBy(() -> admit(OPEN, replace(request(), 2, Der.encode(rsa(2048))), true))
                .hasMessageContaining("another key");
        assertThatThrownBy(() -> admit(OPEN, replace(request(), 1, Der.encode(Names.parse("CN=Other"))), true))
                .hasMessageContaining("signs as");
        assertRefused(OPEN, replace(request(), 0, hex("020102")), "format");
        assertRefused(OPEN, replace(request(), 1, hex("30023100")), "format");
    }

    private static byte[] withKey(AlgorithmIdentifier algorithm, byte[] bits) {
        return draft().set(tbs -> tbs.setSubjectPublicKeyInfo(new SubjectPublicKeyInfo(algorithm, bits)))
                .encode();
    }
}
