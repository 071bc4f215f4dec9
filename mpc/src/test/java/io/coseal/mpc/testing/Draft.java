package io.coseal.mpc.testing;

import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;

/** The signed part of a leaf certificate that the standard policy allows, with handles to spoil it. */
public final class Draft {
    public static final String ISSUER = "CN=Test CA,O=Example";

    private static final SubjectPublicKeyInfo KEY = SubjectPublicKeyInfo.getInstance(
            Identity.generate("leaf").publicPart().publicKey().toArray());

    private final V3TBSCertificateGenerator fields = new V3TBSCertificateGenerator();
    private final Map<ASN1ObjectIdentifier, ASN1Encodable> extensions = new LinkedHashMap<>();

    public Draft(Algorithm algorithm) {
        // Always of one length, as some tests build drafts of an exact size.
        fields.setSerialNumber(
                new ASN1Integer(new BigInteger(1, Bytes.random(16).toArray()).setBit(128)));
        fields.setSignature(algorithm.identifier());
        fields.setIssuer(Names.parse(ISSUER));
        fields.setSubjectPublicKeyInfo(KEY);
        subject("CN=www.example.com,O=Example")
                .days(0, 30)
                .with(Extension.keyUsage, new KeyUsage(KeyUsage.digitalSignature))
                .with(Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth));
    }

    public static Time day(int fromNow) {
        return day(Instant.now(), fromNow);
    }

    private static Time day(Instant now, int fromNow) {
        return new Time(Date.from(now.plus(Duration.ofDays(fromNow))));
    }

    public Draft subject(String name) {
        return set(tbs -> tbs.setSubject(Names.parse(name)));
    }

    /** For one that is to be revoked as compromised, since the nodes then refuse its key. */
    public Draft withNewKey() {
        return set(tbs -> tbs.setSubjectPublicKeyInfo(SubjectPublicKeyInfo.getInstance(
                Identity.generate("leaf").publicPart().publicKey().toArray())));
    }

    public Draft days(int from, int to) {
        Instant now = Instant.now();
        return set(tbs -> tbs.setStartDate(day(now, from))).set(tbs -> tbs.setEndDate(day(now, to)));
    }

    public Draft name(int kind, String name) {
        return with(Extension.subjectAlternativeName, new GeneralNames(new GeneralName(kind, name)));
    }

    public Draft with(ASN1ObjectIdentifier extension, ASN1Encodable value) {
        extensions.put(extension, value);
        return this;
    }

    public Draft without(ASN1ObjectIdentifier extension) {
        extensions.remove(extension);
        return this;
    }

    public Draft set(Consumer<V3TBSCertificateGenerator> change) {
        change.accept(fields);
        return this;
    }

    public byte[] encode() {
        fields.setExtensions(new Extensions(extensions.entrySet().stream()
                .map(each -> new Extension(each.getKey(), true, Der.encode(each.getValue())))
                .toArray(Extension[]::new)));
        return Der.encode(fields.generateTBSCertificate());
    }
}
