package io.coseal.signer.ca;

import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.DerLimits;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.ocsp.CertID;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.OCSPReq;
import org.bouncycastle.cert.ocsp.Req;
import org.bouncycastle.operator.DigestCalculator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;
import org.jspecify.annotations.Nullable;

/** What an OCSP request (RFC 6960 §4.1) asks. */
record OcspQuery(List<CertificateID> questions, Optional<Extension> nonce) {
    private static final int MOST_QUESTIONS = 32;
    private static final int LONGEST_NONCE = 128;

    /** Empty if it is malformed, or over a limit. */
    static Optional<OcspQuery> read(byte[] encoded) {
        try {
            DerLimits.require(encoded, DerLimits.MOST_VALUES);
            OCSPReq request = new OCSPReq(encoded);
            List<CertificateID> questions =
                    Arrays.stream(request.getRequestList()).map(Req::getCertID).toList();
            return Optional.of(new OcspQuery(
                            questions,
                            Optional.ofNullable(request.getExtension(OCSPObjectIdentifiers.id_pkix_ocsp_nonce))))
                    .filter(OcspQuery::isWithinLimits);
        } catch (IOException | RuntimeException e) {
            return Optional.empty();
        }
    }

    /** @param earlierName by serial, the issuer's name as that certificate has it, which a renewal may have encoded otherwise */
    boolean isAbout(X509CertificateHolder issuer, Function<String, Optional<X500Name>> earlierName) {
        return questions.stream().allMatch(id -> {
            CertID asked = id.toASN1Primitive();
            BiPredicate<byte[], ASN1OctetString> hashesTo =
                    (bytes, hash) -> Arrays.equals(hash.getOctets(), digest(asked.getHashAlgorithm(), bytes));
            Predicate<X500Name> isAskedName = name -> hashesTo.test(Der.encode(name), asked.getIssuerNameHash());
            return hashesTo.test(
                            issuer.getSubjectPublicKeyInfo().getPublicKeyData().getBytes(), asked.getIssuerKeyHash())
                    && (isAskedName.test(issuer.getSubject())
                            || earlierName
                                    .apply(Serials.hex(id.getSerialNumber()))
                                    .filter(isAskedName)
                                    .isPresent());
        });
    }

    /** Null for an algorithm that is not known. */
    private static byte @Nullable [] digest(AlgorithmIdentifier algorithm, byte[] bytes) {
        try {
            DigestCalculator calculator = new BcDigestCalculatorProvider().get(algorithm);
            calculator.getOutputStream().write(bytes);
            return calculator.getDigest();
        } catch (OperatorCreationException | IOException e) {
            return null;
        }
    }

    List<String> serials() {
        return questions.stream().map(id -> Serials.hex(id.getSerialNumber())).toList();
    }

    /** RFC 9654 §2.1: a nonce has 1 to 128 octets. */
    private boolean isWithinLimits() {
        int nonceLength = nonce.map(OcspQuery::lengthOf).orElse(1);
        return !questions.isEmpty()
                && questions.size() <= MOST_QUESTIONS
                && nonceLength >= 1
                && nonceLength <= LONGEST_NONCE;
    }

    /** Clients from before RFC 8954 may leave out the inner OCTET STRING. */
    private static int lengthOf(Extension nonce) {
        byte[] value = nonce.getExtnValue().getOctets();
        try {
            return value.length > 0 && value[0] == BERTags.OCTET_STRING
                    ? ASN1OctetString.getInstance(value).getOctetsLength()
                    : value.length;
        } catch (IllegalArgumentException e) {
            return value.length;
        }
    }
}
