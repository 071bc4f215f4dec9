package io.coseal.signer.x509;

import static io.coseal.signer.x509.Certificates.extension;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DERNull;
import org.bouncycastle.asn1.DERSet;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Attribute;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AccessDescription;
import org.bouncycastle.asn1.x509.AuthorityInformationAccess;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PolicyInformation;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V3TBSCertificateGenerator;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * Drafts the certificates of one issuer, by RFC 5280 and RFC 9881.
 *
 * @param chain the issuer's certificate, then those above it; empty for a root that certifies itself
 * @param serviceUrl what {service} stands for in a profile's URLs, as {@code ca} does for {ca}
 */
public record CertificateBuilder(String ca, Algorithm algorithm, List<X509CertificateHolder> chain, String serviceUrl) {
    /** For relying parties whose clocks are a little slow. */
    public static final Duration BACKDATING = Duration.ofMinutes(1);

    private static final int SERIAL_BYTES = 20;

    public ToBeSigned.Cert draft(Applicant applicant, Profile profile, Instant now) {
        return draft(applicant, profile, Lifetime.ofDays(profile.days()), now);
    }

    public ToBeSigned.Cert draft(Applicant applicant, Profile profile, Lifetime lifetime, Instant now) {
        List<GeneralName> names = names(applicant, profile);
        // RFC 5280 §6.1.3 and §6.1.4: no constraint applies to a link between a CA's own keys.
        if (chain.isEmpty()
                || profile.kind() != Profile.Kind.CA
                || !applicant.subject().equals(chain.get(0).getSubject())) {
            CaConstraints.requireWithin(chain, applicant.subject(), names, profile.kind() == Profile.Kind.CA);
        }
        int partition = profile.crlPartitions()
                .map(count -> 1 + ThreadLocalRandom.current().nextInt(count))
                .orElse(0);
        Instant start = now.minus(BACKDATING).truncatedTo(ChronoUnit.SECONDS);
        V3TBSCertificateGenerator tbs = new V3TBSCertificateGenerator();
        tbs.setSerialNumber(new ASN1Integer(partition == 0 ? serial() : CrlPartitions.newSerialIn(partition)));
        tbs.setSignature(algorithm.identifier());
        tbs.setIssuer(chain.isEmpty() ? applicant.subject() : chain.get(0).getSubject());
        tbs.setStartDate(time(start));
        tbs.setEndDate(time(end(start, lifetime, now)));
        tbs.setSubject(applicant.subject());
        tbs.setSubjectPublicKeyInfo(applicant.key());
        List<Extension> extensions = new ArrayList<>(powers(applicant, profile));
        if (!names.isEmpty()) {
            GeneralNames all = new GeneralNames(names.toArray(GeneralName[]::new));
            extensions.add(extension(
                    Extension.subjectAlternativeName, applicant.subject().size() == 0, all));
        }
        if (!chain.isEmpty()) {
            extensions.addAll(pointersToIssuer(profile, partition));
        }
        tbs.setExtensions(new Extensions(extensions.toArray(Extension[]::new)));
        ToBeSigned.Cert draft = new ToBeSigned.Cert(tbs.generateTBSCertificate());
        DraftLint.require(
                draft,
                profile.kind() != Profile.Kind.RESPONDER
                        && applicant.carried(Extension.basicConstraints).isEmpty());
        return draft;
    }

    /** A CA's own request to an outside one. */
    public static CertificationRequestInfo request(Applicant applicant, Profile profile) {
        Extensions wanted = new Extensions(powers(applicant, profile).toArray(Extension[]::new));
        return new CertificationRequestInfo(
                applicant.subject(),
                applicant.key(),
                new DERSet(new Attribute(PKCSObjectIdentifiers.pkcs_9_at_extensionRequest, new DERSet(wanted))));
    }

    public static void requireSubject(X500Name subject) {
        DraftLint.refuse(DraftLint.faultsIn(subject).toList());
    }

    public static Time time(Instant instant) {
        return new Time(Date.from(instant), Locale.ROOT);
    }

    /** Always 20 octets and positive, with 158 random bits. */
    private static BigInteger serial() {
        byte[] bytes = Bytes.random(SERIAL_BYTES).toArray();
        bytes[0] = (byte) ((bytes[0] & 0x3f) | 0x40);
        return new BigInteger(bytes);
    }

    /** The period includes its last second, and ends no later than any above it. */
    private Instant end(Instant start, Lifetime lifetime, Instant now) {
        Instant wanted = start.plus(lifetime.span()).minusSeconds(1);
        Instant end = Stream.concat(
                        Stream.of(wanted),
                        chain.stream().map(above -> above.getNotAfter().toInstant()))
                .min(Comparator.naturalOrder())
                .orElseThrow();
        if (end.isBefore(now)) {
            throw Problem.CONFLICT.because(
                    "the chain of CA " + ca + " expired at " + end + ". Renew it with 'coseal ca renew'.");
        }
        return end;
    }

    private static List<GeneralName> names(Applicant applicant, Profile profile) {
        if (profile.kind() == Profile.Kind.SERVER && !applicant.namesAHost()) {
            applicant.requireNoHostWithLastDot();
            throw Problem.INVALID.because(
                    "profile " + profile.name()
                            + " needs a host name, as an alternative name or as the common name. Add one, or choose another profile.");
        }
        if (profile.kind() != Profile.Kind.SERVER
                && profile.kind() != Profile.Kind.LEAF
                && applicant.subject().size() == 0) {
            throw Problem.INVALID.because("profile " + profile.name() + " needs a subject");
        }
        List<GeneralName> names = AlternativeNames.distinct(Stream.concat(
                (profile.kind() == Profile.Kind.SERVER ? applicant.serverNames() : applicant.names()).stream(),
                Names.mailboxesIn(applicant.subject()).stream()));
        AlternativeNames.requireFor(profile, names);
        return names;
    }

    private static List<Extension> powers(Applicant applicant, Profile profile) {
        boolean forCa = profile.kind() == Profile.Kind.CA;
        KeyType type = KeyType.of(applicant.key()).orElseThrow();
        List<KeyUsageBit> usages =
                profile.keyUsages().stream().filter(type::supports).toList();
        if (usages.isEmpty()) {
            throw Problem.INVALID.because(
                    "a key of type " + type + " can do none of the key usages of profile " + profile.name());
        }
        List<Extension> all = new ArrayList<>();
        List<Extension> carried = forCa ? applicant.carried() : List.of();
        BasicConstraints basic = profile.pathLength()
                .map(BasicConstraints::new)
                .or(() -> applicant
                        .carried(Extension.basicConstraints)
                        .filter(any -> forCa)
                        .map(Extension::getParsedValue)
                        .map(BasicConstraints::getInstance))
                .orElse(new BasicConstraints(forCa));
        all.add(extension(Extension.basicConstraints, true, basic));
        all.add(extension(Extension.keyUsage, true, KeyUsageBit.extension(usages)));
        SubjectKeyIdentifier identifier = applicant
                .carried(Extension.subjectKeyIdentifier)
                .filter(own -> forCa)
                .map(Extension::getParsedValue)
                .map(SubjectKeyIdentifier::getInstance)
                .orElse(Certificates.keyIdentifier(applicant.key()));
        all.add(extension(Extension.subjectKeyIdentifier, false, identifier));
        KeyPurposeId[] purposes = profile.extendedKeyUsages().orElse(List.of()).stream()
                .map(KeyPurposes::oid)
                .toArray(KeyPurposeId[]::new);
        if (purposes.length > 0) {
            all.add(extension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes)));
        }
        PolicyInformation[] policies = profile.policies().orElse(List.of()).stream()
                .map(oid -> new PolicyInformation(KeyPurposes.numericOid(oid)))
                .toArray(PolicyInformation[]::new);
        if (policies.length > 0) {
            all.add(extension(Extension.certificatePolicies, false, new CertificatePolicies(policies)));
        }
        CaConstraints.of(
                        profile,
                        applicant
                                .carried(Extension.nameConstraints)
                                .filter(any -> forCa)
                                .map(Extension::getParsedValue)
                                .map(NameConstraints::getInstance))
                .ifPresent(names -> all.add(extension(Extension.nameConstraints, true, names)));
        if (profile.kind() == Profile.Kind.RESPONDER) {
            all.add(extension(OCSPObjectIdentifiers.id_pkix_ocsp_nocheck, false, DERNull.INSTANCE));
        }
        for (Extension extension : carried) {
            if (all.stream().noneMatch(own -> own.getExtnId().equals(extension.getExtnId()))) {
                all.add(extension);
            }
        }
        return all;
    }

    private List<Extension> pointersToIssuer(Profile profile, int partition) {
        List<Extension> all = new ArrayList<>();
        all.add(authorityKeyIdentifier(chain.get(0)));
        profile.crlUrlAt(serviceUrl, ca + CrlPartitions.marker(partition))
                .map(url -> new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, url)))
                .map(place -> new DistributionPoint(new DistributionPointName(place), null, null))
                .ifPresent(point -> all.add(extension(
                        Extension.cRLDistributionPoints, false, new CRLDistPoint(new DistributionPoint[] {point}))));
        AccessDescription[] access = Stream.of(
                        profile.ocspUrl().map(url -> new AccessDescription(AccessDescription.id_ad_ocsp, uri(url))),
                        profile.issuerUrl()
                                .map(url -> new AccessDescription(AccessDescription.id_ad_caIssuers, uri(url))))
                .flatMap(Optional::stream)
                .toArray(AccessDescription[]::new);
        if (access.length > 0) {
            all.add(extension(Extension.authorityInfoAccess, false, new AuthorityInformationAccess(access)));
        }
        return all;
    }

    public static Extension authorityKeyIdentifier(X509CertificateHolder issuer) {
        byte[] identifier = Certificates.keyIdentifier(issuer).getKeyIdentifier();
        return extension(Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(identifier));
    }

    private GeneralName uri(String template) {
        return new GeneralName(GeneralName.uniformResourceIdentifier, Profile.expand(template, serviceUrl, ca));
    }
}
