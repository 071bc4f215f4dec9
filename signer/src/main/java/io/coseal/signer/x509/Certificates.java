package io.coseal.signer.x509;

import static java.util.Objects.requireNonNullElse;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.pkcs.ContentInfo;
import org.bouncycastle.asn1.pkcs.SignedData;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Certificate;
import org.bouncycastle.asn1.x509.CertificateList;
import org.bouncycastle.asn1.x509.CertificatePolicies;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.TBSCertificate;
import org.bouncycastle.cert.CertException;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.operator.ContentVerifierProvider;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.RuntimeOperatorException;
import org.bouncycastle.operator.jcajce.JcaContentVerifierProviderBuilder;

/** Small things done with finished certificates. */
public final class Certificates {
    private static final int LONGEST_CHAIN = 8;

    private Certificates() {}

    /** Every certificate in a file, from PKCS#7 bundles too. */
    public static List<X509CertificateHolder> read(byte[] file) {
        try {
            return FileKind.select(file, FileKind.CERTIFICATE, FileKind.BUNDLE).stream()
                    .flatMap(Certificates::unpack)
                    .map(value -> new X509CertificateHolder(Certificate.getInstance(value)))
                    .distinct()
                    .toList();
        } catch (CosealException e) {
            throw e;
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("a certificate in it is malformed", e);
        }
    }

    public static Bytes encode(X509CertificateHolder certificate) {
        try {
            return Bytes.of(certificate.toASN1Structure().getEncoded(ASN1Encoding.DL));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A certificate, whose signed part names the algorithm. */
    public static Bytes signed(Bytes toBeSigned, Bytes signature) {
        TBSCertificate tbs = TBSCertificate.getInstance(Der.parse(toBeSigned.toArray()));
        return join(toBeSigned, tbs.getSignature(), signature);
    }

    /** A certificate, CRL or request, which all have this shape. Parses nothing, as a CRL may be long. */
    public static Bytes join(Bytes toBeSigned, AlgorithmIdentifier algorithm, Bytes signature) {
        return Bytes.of(Der.sequence(
                toBeSigned.toArray(), Der.encode(algorithm), Der.encode(new DERBitString(signature.toArray()))));
    }

    /** The OIDs of the certificate policies that it claims. */
    public static List<String> policyOids(X509CertificateHolder certificate) {
        try {
            return Stream.ofNullable(CertificatePolicies.fromExtensions(certificate.getExtensions()))
                    .flatMap(all -> Arrays.stream(all.getPolicyInformation()))
                    .map(policy -> policy.getPolicyIdentifier().getId())
                    .toList();
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the certificate's policies are malformed", e);
        }
    }

    static void requireCa(X509CertificateHolder certificate) {
        BasicConstraints constraints = BasicConstraints.fromExtensions(certificate.getExtensions());
        if (constraints == null || !constraints.isCA()) {
            throw Problem.INVALID.because("the certificate of " + Text.brief(Names.format(certificate.getSubject()))
                    + " is not a CA's: it lacks basicConstraints CA:TRUE");
        }
    }

    /** For a CA of this service, which signs CRLs too. */
    public static void requireUsableCa(X509CertificateHolder own, Instant now) {
        requireCa(own);
        KeyUsage usage = KeyUsage.fromExtensions(own.getExtensions());
        if (usage != null && !usage.hasUsages(KeyUsage.keyCertSign | KeyUsage.cRLSign)) {
            throw Problem.INVALID.because("the certificate's key usage must allow keyCertSign and cRLSign");
        }
        if (own.getNotBefore().toInstant().isAfter(now.plus(Statement.CLOCK_SKEW))) {
            throw Problem.INVALID.because(
                    "the certificate is not valid until " + own.getNotBefore().toInstant() + ". Give it then.");
        }
        if (own.getNotAfter().toInstant().isBefore(now)) {
            throw Problem.INVALID.because(
                    "the certificate expired at " + own.getNotAfter().toInstant());
        }
    }

    /** The full CRL in a file, if this CA signed it. */
    public static X509CRLHolder readCrl(byte[] file, X509CertificateHolder issuer) {
        X509CRLHolder crl = new X509CRLHolder(CertificateList.getInstance(
                FileKind.crl(FileKind.select(file, FileKind.CRL).get(0).der().toArray())));
        if (crl.getExtension(Extension.deltaCRLIndicator) != null
                || Der.extension(
                                crl.getExtensions(),
                                Extension.issuingDistributionPoint,
                                IssuingDistributionPoint::getInstance)
                        .filter(point -> point.isIndirectCRL()
                                || point.onlyContainsCACerts()
                                || point.onlyContainsUserCerts()
                                || point.getOnlySomeReasons() != null)
                        .isPresent()) {
            throw Problem.INVALID.because(
                    "the CRL is a delta, is indirect, or covers only some certificates or reasons. Give a full one.");
        }
        try {
            if (Names.same(crl.getIssuer(), issuer.getSubject())
                    && crl.isSignatureValid(verifier(issuer.getSubjectPublicKeyInfo()))) {
                return crl;
            }
        } catch (CertException | OperatorCreationException e) {
            throw Problem.INVALID.because("the CRL is not signed with this CA's key", e);
        }
        throw Problem.INVALID.because("the CRL is not this CA's");
    }

    /** Puts a key's own certificate first, and each issuer's after it. */
    public static List<X509CertificateHolder> chain(KeyRecord key, List<X509CertificateHolder> given) {
        return chain(key.name(), key.publicKey(), given);
    }

    public static List<X509CertificateHolder> chain(
            String keyName, Bytes publicKey, List<X509CertificateHolder> given) {
        List<X509CertificateHolder> chain = new ArrayList<>();
        chain.add(given.stream()
                .filter(certificate -> isFor(certificate, publicKey))
                .findFirst()
                .orElseThrow(() -> Problem.INVALID.because(
                        "no certificate here is for key " + keyName + ". Give the one that was issued for it.")));
        // A root is preferred to its cross-signed twin, and ends the chain.
        for (int length = 1;
                length < LONGEST_CHAIN && chain.size() == length && !isSelfSigned(chain.get(length - 1));
                length++) {
            X509CertificateHolder last = chain.get(length - 1);
            given.stream()
                    .filter(above -> !chain.contains(above) && isIssuedBy(last, above))
                    .max(Comparator.comparing(Certificates::isSelfSigned))
                    .ifPresent(chain::add);
        }
        if (!allLeadFrom(chain.get(0), given)) {
            throw Problem.INVALID.because("the certificates do not form one chain of at most " + LONGEST_CHAIN
                    + ". Give only this CA's own, and those of its issuers.");
        }
        return chain;
    }

    public static boolean isFor(X509CertificateHolder certificate, Bytes publicKey) {
        return Bytes.of(Der.encode(certificate.getSubjectPublicKeyInfo())).equals(publicKey);
    }

    public static boolean isSelfSigned(X509CertificateHolder certificate) {
        return isIssuedBy(certificate, certificate);
    }

    public static Bytes toBeSigned(X509CertificateHolder certificate) {
        return Bytes.of(Der.encode(certificate.toASN1Structure().getTBSCertificate()));
    }

    public static boolean isIssuedBy(X509CertificateHolder certificate, X509CertificateHolder issuer) {
        return Names.same(certificate.getIssuer(), issuer.getSubject())
                && isSignedWith(certificate, issuer.getSubjectPublicKeyInfo());
    }

    public static boolean isSignedWith(X509CertificateHolder certificate, SubjectPublicKeyInfo key) {
        try {
            return certificate.isSignatureValid(verifier(key));
        } catch (CertException | OperatorCreationException | RuntimeOperatorException e) {
            return false;
        }
    }

    /** The certificate's own identifier of its key, or else RFC 5280's first method. */
    public static SubjectKeyIdentifier keyIdentifier(X509CertificateHolder certificate) {
        return requireNonNullElse(
                SubjectKeyIdentifier.fromExtensions(certificate.getExtensions()),
                keyIdentifier(certificate.getSubjectPublicKeyInfo()));
    }

    static SubjectKeyIdentifier keyIdentifier(SubjectPublicKeyInfo key) {
        return new SubjectKeyIdentifier(
                Bytes.digestOf("SHA-1", key.getPublicKeyData().getBytes()).toArray());
    }

    public static Extension extension(ASN1ObjectIdentifier oid, boolean critical, ASN1Encodable value) {
        return new Extension(oid, critical, Der.encode(value));
    }

    static ContentVerifierProvider verifier(SubjectPublicKeyInfo key) throws OperatorCreationException {
        return new JcaContentVerifierProviderBuilder()
                .setProvider(Algorithm.provider())
                .build(key);
    }

    /** Whether each is on some path upwards, of at most the longest length. */
    private static boolean allLeadFrom(X509CertificateHolder own, List<X509CertificateHolder> given) {
        List<X509CertificateHolder> others = new ArrayList<>(given);
        others.remove(own);
        List<X509CertificateHolder> level = List.of(own);
        for (int length = 1; length < LONGEST_CHAIN && others.size() <= 4 * LONGEST_CHAIN; length++) {
            List<X509CertificateHolder> below = level;
            level = others.stream()
                    .filter(above -> below.stream().anyMatch(each -> isIssuedBy(each, above)))
                    .toList();
            others.removeAll(level);
        }
        return others.isEmpty();
    }

    private static Stream<ASN1Encodable> unpack(Pem.Block block) {
        ASN1Sequence value = FileKind.sequence(block.der().toArray());
        if (FileKind.of(block) == FileKind.CERTIFICATE) {
            return Stream.of(value);
        }
        SignedData bundle =
                SignedData.getInstance(ContentInfo.getInstance(value).getContent());
        return Stream.of(bundle.getCertificates().toArray());
    }
}
