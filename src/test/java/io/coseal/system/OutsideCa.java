package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.SubscriberKey;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.DurableFiles;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509v2CRLBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.bc.BcX509ExtensionUtils;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Another CA product, with an ordinary key, which signs whatever a test drafts. */
final class OutsideCa {
    private final SubscriberKey key = SubscriberKey.generate("ML-DSA-44");
    private final Operator operator;
    private final X500Name name;
    private final Path certificate;

    OutsideCa(Operator operator, X500Name name, Extension... extensions) {
        this.operator = operator;
        this.name = name;
        certificate = certifyCa(name, publicKey(), extensions);
    }

    Path certificate() {
        return certificate;
    }

    Path keyFile() {
        return operator.file(key.toPem(Optional.empty()));
    }

    SubjectPublicKeyInfo publicKey() {
        return SubjectPublicKeyInfo.getInstance(key.keys().getPublic().getEncoded());
    }

    Path certify(Path request) {
        Applicant applicant = CertificateRequests.read(DurableFiles.readBytes(request, Pem.LARGEST_FILE));
        return certifyCa(applicant.subject(), applicant.key());
    }

    Path certifyCa(X500Name subject, SubjectPublicKeyInfo subjectKey, Extension... extensions) {
        return sign(
                new BigInteger(100, new SecureRandom()),
                subject,
                subjectKey,
                Stream.concat(
                                Stream.of(extensions),
                                Stream.of(
                                        Certificates.extension(
                                                Extension.basicConstraints, true, new BasicConstraints(true)),
                                        Certificates.extension(
                                                Extension.keyUsage,
                                                true,
                                                new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign))))
                        .toList());
    }

    /** Of two extensions of one kind, the first counts. */
    Path sign(BigInteger serial, X500Name subject, SubjectPublicKeyInfo subjectKey, List<Extension> extensions) {
        X509v3CertificateBuilder builder =
                new X509v3CertificateBuilder(name, serial, daysFromNow(-1), daysFromNow(900), subject, subjectKey);
        return assertDoesNotThrow(() -> {
            BcX509ExtensionUtils identifiers = new BcX509ExtensionUtils();
            builder.addExtension(
                    Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(subjectKey));
            builder.addExtension(
                    Extension.authorityKeyIdentifier, false, identifiers.createAuthorityKeyIdentifier(publicKey()));
            for (Extension extension : extensions) {
                if (!builder.hasExtension(extension.getExtnId())) {
                    builder.addExtension(extension);
                }
            }
            return operator.file(Pem.certificate(Certificates.encode(builder.build(signer())))
                    .getBytes(UTF_8));
        });
    }

    Path crl(BigInteger number, Consumer<X509v2CRLBuilder> entries) {
        X509v2CRLBuilder builder = new X509v2CRLBuilder(name, daysFromNow(0)).setNextUpdate(daysFromNow(7));
        entries.accept(builder);
        return assertDoesNotThrow(
                () -> operator.file(builder.addExtension(Extension.cRLNumber, false, new CRLNumber(number))
                        .build(signer())
                        .getEncoded()));
    }

    static Date daysFromNow(int days) {
        return Date.from(Instant.now().plus(Duration.ofDays(days)));
    }

    private ContentSigner signer() throws OperatorCreationException {
        return new JcaContentSignerBuilder("ML-DSA-44")
                .setProvider(Algorithm.provider())
                .build(key.keys().getPrivate());
    }
}
