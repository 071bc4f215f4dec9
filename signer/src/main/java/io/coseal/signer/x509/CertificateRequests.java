package io.coseal.signer.x509;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.DerLimits;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyValidator;
import io.coseal.wire.x509.NameSyntax;
import io.coseal.wire.x509.NameValidator;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.oiw.OIWObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.Attribute;
import org.bouncycastle.asn1.pkcs.CertificationRequest;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.operator.ContentVerifier;
import org.bouncycastle.operator.DefaultDigestAlgorithmIdentifierFinder;
import org.bouncycastle.operator.OperatorCreationException;

/** Reads a PKCS#10 request, and names every reason to refuse it. */
public final class CertificateRequests {
    private static final int MOST_FAULTS_SHOWN = 4;
    private static final int LARGEST_RSA_BITS = 16_384;
    private static final String DRAFT_DILITHIUM = "1.3.6.1.4.1.2.267.";
    private static final Set<ASN1ObjectIdentifier> EXTENSION_REQUESTS = Set.of(
            PKCSObjectIdentifiers.pkcs_9_at_extensionRequest, new ASN1ObjectIdentifier("1.3.6.1.4.1.311.2.1.14"));
    private static final Map<ASN1ObjectIdentifier, String> WEAK_DIGESTS = Map.of(
            OIWObjectIdentifiers.idSHA1,
            "SHA-1",
            PKCSObjectIdentifiers.md5,
            "MD5",
            PKCSObjectIdentifiers.md4,
            "MD4",
            PKCSObjectIdentifiers.md2,
            "MD2");

    private CertificateRequests() {}

    /** The one request in a file, without anything else that the file holds, such as its private key. */
    public static Bytes extract(byte[] file) {
        List<Pem.Block> blocks =
                FileKind.select(file, FileKind.REQUEST).stream().distinct().toList();
        if (blocks.size() > 1) {
            throw Problem.INVALID.because("it holds " + blocks.size() + " requests. Send one at a time.");
        }
        return blocks.get(0).der();
    }

    public static Applicant read(byte[] file) {
        return readKey(file).named(Optional.empty(), Optional.empty());
    }

    /** Leaves its names unchecked, as the caller may replace them. */
    public static Applicant readKey(byte[] file) {
        ASN1Sequence encoded = FileKind.sequence(extract(file).toArray());
        try {
            CertificationRequest request = CertificationRequest.getInstance(encoded);
            CertificationRequestInfo info = request.getCertificationRequestInfo();
            Optional<Extensions> extensions = extensions(info);

            List<GeneralName> names =
                    extensions.map(CertificateRequests::alternativeNames).orElse(List.of());
            List<String> faults = new ArrayList<>(keyFaults(info.getSubjectPublicKeyInfo()));

            weakDigest(request.getSignatureAlgorithm())
                    .ifPresent(digest -> faults.add("it is signed with " + digest + "; sign it with SHA-256"));
            if (faults.isEmpty() && !isSelfSigned(request, encoded)) {
                faults.add("its self-signature does not verify, so it was altered or badly made; make it again");
            }
            if (!info.getVersion().hasValue(0)) {
                faults.add(
                        "its version field is " + Text.brief(info.getVersion().toString()) + ", and must be 0");
            }
            if (!faults.isEmpty()) {
                // So that one try shows all that is wrong.
                faults.addAll(nameFaults(info.getSubject(), names));
            }
            refuse(faults);
            List<Extension> identifier = extensions
                    .flatMap(all -> value(all, Extension.subjectKeyIdentifier))
                    .map(SubjectKeyIdentifier::getInstance)
                    .map(own -> Certificates.extension(Extension.subjectKeyIdentifier, false, own))
                    .stream()
                    .toList();
            return new Applicant(info.getSubject(), info.getSubjectPublicKeyInfo(), names, identifier);
        } catch (CosealException e) {
            throw e;
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the request is malformed inside. Make it again.", e);
        }
    }

    static void requireNames(X500Name subject, List<GeneralName> names) {
        try {
            refuse(nameFaults(subject, names));
        } catch (CosealException e) {
            throw e;
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the request is malformed inside. Make it again.", e);
        }
    }

    static void refuse(List<String> faults) {
        if (!faults.isEmpty()) {
            throw Problem.INVALID.because("the request is refused: "
                    + faults.stream().limit(MOST_FAULTS_SHOWN).collect(joining(". Also, ")) + ".");
        }
    }

    static List<String> keyFaults(SubjectPublicKeyInfo key) {
        String oid = KeyType.oidOf(key);
        if (oid.startsWith(DRAFT_DILITHIUM)) {
            return List.of("its key has a draft Dilithium OID, " + Text.brief(oid)
                    + "; make an ML-DSA key with a current tool");
        }
        if (KeyType.of(key).isEmpty()) {
            return List.of(
                    "its key is of type " + Text.brief(oid) + "; use one of " + Arrays.toString(KeyType.values()));
        }
        if (!KeyValidator.isSound(key)) {
            return List.of("its key is malformed; make a new one");
        }
        int bits = KeyType.rsaBits(key).orElse(Policy.SMALLEST_RSA_BITS);
        return bits < Policy.SMALLEST_RSA_BITS || bits > LARGEST_RSA_BITS
                ? List.of("its RSA key has " + bits + " bits; make one of 2048 to " + LARGEST_RSA_BITS)
                : List.of();
    }

    private static Optional<Extensions> extensions(CertificationRequestInfo info) {
        return Stream.ofNullable(info.getAttributes())
                .flatMap(set -> Arrays.stream(set.toArray()))
                .map(Attribute::getInstance)
                .filter(attribute -> EXTENSION_REQUESTS.contains(attribute.getAttrType()))
                .flatMap(attribute -> Arrays.stream(attribute.getAttributeValues()))
                .filter(value -> ASN1Sequence.getInstance(value).size() > 0)
                .map(Extensions::getInstance)
                .max(Comparator.comparing(each -> each.getExtension(Extension.subjectAlternativeName) != null));
    }

    private static List<GeneralName> alternativeNames(Extensions extensions) {
        return value(extensions, Extension.subjectAlternativeName).map(GeneralNames::getInstance).stream()
                .flatMap(all -> Arrays.stream(all.getNames()))
                .distinct()
                .limit(NameValidator.MOST_NAMES + 1L)
                .toList();
    }

    private static Optional<ASN1Encodable> value(Extensions extensions, ASN1ObjectIdentifier oid) {
        return Optional.ofNullable(extensions.getExtension(oid)).map(extension -> {
            DerLimits.require(extension.getExtnValue().getOctets(), DerLimits.MOST_VALUES);
            return extension.getParsedValue();
        });
    }

    private static Optional<String> weakDigest(AlgorithmIdentifier signature) {
        return Optional.ofNullable(new DefaultDigestAlgorithmIdentifierFinder().find(signature))
                .map(digest -> WEAK_DIGESTS.get(digest.getAlgorithm()));
    }

    /** Over the bytes as they came: some tools leave attributes unsorted, which DER would change. */
    private static boolean isSelfSigned(CertificationRequest request, ASN1Sequence encoded) {
        try {
            ContentVerifier verifier = Certificates.verifier(
                            request.getCertificationRequestInfo().getSubjectPublicKeyInfo())
                    .get(request.getSignatureAlgorithm());
            try (OutputStream signed = verifier.getOutputStream()) {
                encoded.getObjectAt(0).toASN1Primitive().encodeTo(signed, ASN1Encoding.DL);
            }
            return verifier.verify(request.getSignature().getOctets());
        } catch (OperatorCreationException | IOException | RuntimeException e) {
            return false;
        }
    }

    private static List<String> nameFaults(X500Name subject, List<GeneralName> names) {
        NameValidator.subject(subject);
        if (names.size() > NameValidator.MOST_NAMES) {
            return List.of("it has over " + NameValidator.MOST_NAMES + " alternative names");
        }
        if (Names.format(subject).isEmpty() && names.isEmpty()) {
            return List.of("it has neither a subject nor an alternative name");
        }
        List<String> invalid = names.stream()
                .filter(name -> !NameSyntax.isValid(name) && !NameSyntax.hasOnlyUnderscoresAmiss(name))
                .map(NameSyntax::complaint)
                .limit(2)
                .toList();
        if (invalid.isEmpty() && !names.isEmpty()) {
            NameValidator.of(new GeneralNames(names.toArray(GeneralName[]::new)));
        }
        return invalid;
    }
}
