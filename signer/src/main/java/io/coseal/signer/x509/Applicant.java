package io.coseal.signer.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * Whom a certificate is for. Nothing else in a request has any effect.
 *
 * @param keyIdentifier one that an outside CA uses already, which its cross-certificate must keep
 */
public record Applicant(
        X500Name subject,
        SubjectPublicKeyInfo key,
        List<GeneralName> names,
        Optional<SubjectKeyIdentifier> keyIdentifier) {
    public static Applicant of(X500Name subject, Bytes publicKey) {
        return new Applicant(
                subject, SubjectPublicKeyInfo.getInstance(publicKey.toArray()), List.of(), Optional.empty());
    }

    /** An outside CA, from its request or from its own certificate. */
    public static Applicant ofOutsideCa(byte[] file) {
        Pem.Block block =
                FileKind.select(file, FileKind.REQUEST, FileKind.CERTIFICATE).get(0);
        if (FileKind.of(block) == FileKind.REQUEST) {
            return CertificateRequests.read(file);
        }
        X509CertificateHolder certificate = Certificates.read(file).get(0);
        Certificates.requireCa(certificate);
        CertificateRequests.refuse(CertificateRequests.keyFaults(certificate.getSubjectPublicKeyInfo()));
        return new Applicant(
                certificate.getSubject(),
                certificate.getSubjectPublicKeyInfo(),
                List.of(),
                Optional.ofNullable(SubjectKeyIdentifier.fromExtensions(certificate.getExtensions())));
    }

    /** Its alternative names; or, with none, each common name that is a host's. */
    List<GeneralName> serverNames() {
        return names.isEmpty() ? Names.hostsIn(subject) : names;
    }

    /** For a request that names none. */
    public String usualProfile() {
        return namesAHost() ? "tls-server" : "tls-client";
    }

    boolean namesAHost() {
        return serverNames().stream()
                .anyMatch(name -> name.getTagNo() == GeneralName.dNSName || name.getTagNo() == GeneralName.iPAddress);
    }
}
