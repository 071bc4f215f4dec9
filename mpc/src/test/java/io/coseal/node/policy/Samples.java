package io.coseal.node.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERGeneralizedTime;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSet;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.ocsp.CertID;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.RSAPublicKey;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** Things to sign that the standard policy allows, and tools to spoil them byte by byte. */
final class Samples {
    static final Algorithm ALGORITHM = Algorithm.ML_DSA_65;
    static final KeyRecord KEY = new KeyRecord(
            Bytes.EMPTY,
            0,
            "ca",
            new KeySpec(ALGORITHM, KeySpec.SigningMode.FAST, KeySpec.Purpose.CA, TrustModel.MAJORITY, 1),
            List.of(1, 2, 3),
            Bytes.EMPTY,
            new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
            false,
            Identity.generate("ca").publicPart().publicKey());
    static final SubjectPublicKeyInfo PUBLIC_KEY =
            SubjectPublicKeyInfo.getInstance(KEY.publicKey().toArray());
    static final Policy OPEN = Policy.standard(Draft.ISSUER, PermittedNames.ANY);
    static final Policy NARROW = Policy.standard(
            Draft.ISSUER,
            new PermittedNames(
                    List.of("example.com"),
                    List.of("10.0.0.0/8"),
                    List.of("example.com", "jo@partner.org"),
                    List.of("example.com"),
                    List.of("*"),
                    false));

    /** The places of fields in a certificate's signed part. */
    static final int VALIDITY = 4, SUBJECT = 5, SUBJECT_KEY = 6, EXTENSIONS = 7;

    /** The same in a CRL's. */
    static final int ENTRIES = 5, CRL_EXTENSIONS = 6;

    private Samples() {}

    static ToBeSigned admit(Policy policy, byte[] message, boolean approved) {
        return new PolicyCheck(KEY, policy, Clock.systemUTC())
                .admit(PolicyCheck.parse(message, Bytes.EMPTY), approved, PolicyCheck.Role.REQUESTER);
    }

    static void assertAdmitted(Policy policy, byte[] message) {
        assertThat(admit(policy, message, false)).isNotNull();
    }

    static void assertRefused(Policy policy, byte[] message, String rule, String... words) {
        assertThatThrownBy(() -> admit(policy, message, false))
                .isInstanceOf(CosealException.class)
                .hasMessageStartingWith("policy rule \"" + rule + "\"")
                .hasMessageContainingAll(
                        Stream.concat(Stream.of(rule), Stream.of(words)).toArray(String[]::new));
    }

    /** The policy, with a piece of its JSON replaced. */
    static Policy edit(Policy policy, String piece, String replacement) {
        assertThat(Json.write(policy)).contains(piece);
        return Json.read(Json.write(policy).replace(piece, replacement), Policy.class);
    }

    static Draft draft() {
        return new Draft(ALGORITHM);
    }

    static Draft client() {
        return draft().subject("CN=Jo Doe")
                .with(Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth));
    }

    static byte[] commonName(Draft draft, String name) {
        return draft.set(tbs -> tbs.setSubject(new X500Name(new RDN[] {new RDN(BCStyle.CN, new DERUTF8String(name))})))
                .encode();
    }

    static Draft names(Draft draft, GeneralName... names) {
        return draft.with(Extension.subjectAlternativeName, new GeneralNames(names));
    }

    static GeneralName uri(String text) {
        return new GeneralName(GeneralName.uniformResourceIdentifier, text);
    }

    static SubjectPublicKeyInfo rsa(int bits) {
        return new SubjectPublicKeyInfo(
                new AlgorithmIdentifier(PKCSObjectIdentifiers.rsaEncryption, DERNull.INSTANCE),
                Der.encode(new RSAPublicKey(BigInteger.ONE.setBit(bits - 1), BigInteger.valueOf(65537))));
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    /** Any tag around any bytes. */
    static byte[] value(int tag, byte[]... contents) {
        byte[] encoded = Der.encode(new DEROctetString(org.bouncycastle.util.Arrays.concatenate(contents)));
        encoded[0] = (byte) tag;
        return encoded;
    }

    static byte[] text(int tag, String contents) {
        return value(tag, contents.getBytes(ISO_8859_1));
    }

    static byte[] sequence(byte[]... members) {
        return value(0x30, members);
    }

    static byte[] repeat(byte[] piece, int times) {
        return org.bouncycastle.util.Arrays.concatenate(
                Collections.nCopies(times, piece).toArray(byte[][]::new));
    }

    static byte[] edit(byte[] sequence, Consumer<List<byte[]>> change) {
        List<byte[]> fields = new ArrayList<>();
        ASN1Sequence.getInstance(sequence).forEach(field -> fields.add(Der.encode(field)));
        change.accept(fields);
        return sequence(fields.toArray(byte[][]::new));
    }

    static byte[] replace(byte[] sequence, int place, byte[] field) {
        return edit(sequence, fields -> fields.set(place, field));
    }

    static byte[] extension(ASN1ObjectIdentifier oid, byte[] contents) {
        return sequence(Der.encode(oid), value(0x04, contents));
    }

    /** A certificate with an extension that holds exactly these bytes. */
    static byte[] certificateWith(ASN1ObjectIdentifier oid, byte[] contents) {
        byte[] plain = draft().without(oid).encode();
        byte[] usual = Der.encode(TBSCertificate.getInstance(plain).getExtensions());
        return replace(plain, EXTENSIONS, value(0xa3, edit(usual, all -> all.add(extension(oid, contents)))));
    }

    static byte[] rdn(ASN1ObjectIdentifier type, byte[] value) {
        return value(0x31, sequence(Der.encode(type), value));
    }

    static byte[] entry(byte[]... extensions) {
        byte[] date = Der.encode(Draft.day(0));
        return extensions.length == 0
                ? sequence(hex("020105"), date)
                : sequence(hex("020105"), date, sequence(extensions));
    }

    static byte[] crl(byte[]... moreExtensions) {
        return sequence(
                hex("020101"),
                Der.encode(ALGORITHM.identifier()),
                Der.encode(Names.parse(Draft.ISSUER)),
                Der.encode(Draft.day(0)),
                Der.encode(Draft.day(7)),
                sequence(entry(), entry(extension(Extension.reasonCode, hex("0a0101")))),
                value(
                        0xa0,
                        sequence(
                                extension(Extension.cRLNumber, hex("020101")),
                                org.bouncycastle.util.Arrays.concatenate(moreExtensions))));
    }

    static byte[] crlOf(byte[] entries) {
        return replace(crl(), ENTRIES, sequence(entries));
    }

    static byte[] generalizedDay(int fromNow) {
        return Der.encode(new DERGeneralizedTime(Draft.day(fromNow).getDate()));
    }

    static byte[] keyHash(String digest) {
        return Bytes.digestOf(digest, PUBLIC_KEY.getPublicKeyData().getBytes()).toArray();
    }

    static byte[] certId(ASN1ObjectIdentifier digest, byte[] keyHash) {
        return Der.encode(new CertID(
                new AlgorithmIdentifier(digest),
                new DEROctetString(new byte[20]),
                new DEROctetString(keyHash),
                new ASN1Integer(5)));
    }

    /** Says "good", for a day. */
    static byte[] singleResponse() {
        return sequence(
                certId(OIWObjectIdentifiers.idSHA1, keyHash("SHA-1")),
                hex("8000"),
                generalizedDay(0),
                value(0xa0, generalizedDay(1)));
    }

    static byte[] ocsp(byte[]... responses) {
        return sequence(value(0xa2, value(0x04, keyHash("SHA-1"))), generalizedDay(0), sequence(responses));
    }

    static byte[] request() {
        return Der.encode(new CertificationRequestInfo(Names.parse(Draft.ISSUER), PUBLIC_KEY, new DERSet()));
    }
}
