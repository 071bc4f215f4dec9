package io.coseal.signer.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * Whom a certificate is for. Nothing else in a request has any effect.
 *
 * @param carried of a CA that has a certificate already, the extensions that its next one keeps unless a profile replaces them
 */
public record Applicant(X500Name subject, SubjectPublicKeyInfo key, List<GeneralName> names, List<Extension> carried) {
    private static final int LONGEST_COMMON_NAME = 64;

    private static final List<ASN1ObjectIdentifier> CONSTRAINTS = List.of(
            Extension.basicConstraints,
            Extension.nameConstraints,
            Extension.policyConstraints,
            Extension.inhibitAnyPolicy,
            Extension.extendedKeyUsage,
            Extension.certificatePolicies,
            Extension.policyMappings,
            Extension.subjectKeyIdentifier);

    public static Applicant of(X500Name subject, Bytes publicKey) {
        return new Applicant(subject, SubjectPublicKeyInfo.getInstance(publicKey.toArray()), List.of(), List.of());
    }

    /** The holder of a leaf. */
    public static Applicant of(X509CertificateHolder certificate) {
        List<GeneralName> names = ToBeSigned.refusingMalformed(
                new ToBeSigned.Cert(certificate.toASN1Structure().getTBSCertificate())::alternativeNames);
        return new Applicant(certificate.getSubject(), certificate.getSubjectPublicKeyInfo(), names, List.of());
    }

    public static Applicant ofCa(X509CertificateHolder certificate) {
        Certificates.requireCa(certificate);
        List<Extension> carried = CONSTRAINTS.stream()
                .map(certificate::getExtension)
                .filter(Objects::nonNull)
                .toList();
        return new Applicant(certificate.getSubject(), certificate.getSubjectPublicKeyInfo(), List.of(), carried);
    }

    /** An outside CA, from its request or from its own certificate. */
    public static Applicant ofOutsideCa(byte[] file) {
        Pem.Block block =
                FileKind.select(file, FileKind.REQUEST, FileKind.CERTIFICATE).get(0);
        if (FileKind.of(block) == FileKind.REQUEST) {
            return CertificateRequests.read(file);
        }
        Applicant applicant = ofCa(Certificates.read(file).get(0));
        CertificateRequests.refuse(CertificateRequests.keyFaults(applicant.key));
        return applicant;
    }

    /** The same CA with its next key. */
    public Applicant withKey(Bytes publicKey) {
        return new Applicant(
                subject,
                SubjectPublicKeyInfo.getInstance(publicKey.toArray()),
                names,
                carried.stream()
                        .filter(extension -> !extension.getExtnId().equals(Extension.subjectKeyIdentifier))
                        .toList());
    }

    /** With these in place of its own. A host that is too long for a common name moves to the alternative names. */
    public Applicant named(Optional<X500Name> otherSubject, Optional<List<GeneralName>> otherNames) {
        X500Name wanted = otherSubject.orElse(subject);
        List<GeneralName> given = otherNames.orElse(names);
        CertificateRequests.requireNames(wanted, given);
        List<RDN> overlong = Stream.of(wanted.getRDNs(BCStyle.CN))
                .filter(Applicant::isOverlongHost)
                .toList();
        Stream<GeneralName> moved = overlong.isEmpty() || otherNames.isPresent()
                ? Stream.empty()
                : Names.hostsIn(given.isEmpty() ? wanted : new X500Name(overlong.toArray(RDN[]::new))).stream();
        X500Name kept = overlong.isEmpty()
                ? wanted
                : new X500Name(Stream.of(wanted.getRDNs())
                        .filter(part -> !overlong.contains(part))
                        .toArray(RDN[]::new));
        return new Applicant(kept, key, AlternativeNames.distinct(Stream.concat(given.stream(), moved)), carried);
    }

    Optional<Extension> carried(ASN1ObjectIdentifier oid) {
        return carried.stream()
                .filter(extension -> extension.getExtnId().equals(oid))
                .findFirst();
    }

    /** Its alternative names; or, with none, each common name that is a host's. */
    List<GeneralName> serverNames() {
        return names.isEmpty() ? AlternativeNames.distinct(Names.hostsIn(subject).stream()) : names;
    }

    /** For a request that names none. */
    public String usualProfile() {
        if (!namesAHost()) {
            requireNoHostWithLastDot();
        }
        return namesAHost() ? "tls-server" : "tls-client";
    }

    boolean namesAHost() {
        return serverNames().stream()
                .anyMatch(name -> name.getTagNo() == GeneralName.dNSName || name.getTagNo() == GeneralName.iPAddress);
    }

    /** Its owner wants a server's certificate, and must not get a client's without a word. */
    void requireNoHostWithLastDot() {
        for (String name : names.isEmpty() ? Names.values(subject, BCStyle.CN) : List.<String>of()) {
            String host = name.replaceFirst("\\.$", "");
            if (host.contains(".")
                    && !host.equals(name)
                    && (Names.isDnsName(host) || Names.isDnsNameWithUnderscores(host))) {
                throw Problem.INVALID.because(
                        "the common name '" + Text.brief(name) + "' ends in a dot, which a host name in a certificate"
                                + " does not. Leave it out, or add --subject CN=" + host + ".");
            }
        }
    }

    private static boolean isOverlongHost(RDN part) {
        return !part.isMultiValued()
                && Names.text(part.getFirst().getValue()).length() > LONGEST_COMMON_NAME
                && !Names.hostsIn(new X500Name(new RDN[] {part})).isEmpty();
    }
}
