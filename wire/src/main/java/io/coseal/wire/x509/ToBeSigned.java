package io.coseal.wire.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** The four things that a {@code ca} key signs. Their first fields differ, so no bytes are two of them. */
public sealed interface ToBeSigned {
    /** Only a CRL may be larger, and only by its entries. */
    int LARGEST_CERTIFICATE = 256 << 10;

    record Cert(TBSCertificate tbs) implements ToBeSigned {
        /** For one that is on record, which an earlier release may have signed under rules less strict than {@link #parse}. */
        public static Cert onRecord(Bytes toBeSigned) {
            return refusingMalformed(() -> {
                Cert certificate = new Cert(TBSCertificate.getInstance(Der.read(toBeSigned.toArray())));
                Serials.parse(certificate.serial());
                return certificate;
            });
        }

        /** Whether its holder could sign certificates or CRLs in this CA's name or below it. */
        public boolean isForCa() {
            Extensions extensions = tbs.getExtensions();
            return Der.extension(extensions, Extension.basicConstraints, BasicConstraints::getInstance)
                            .filter(BasicConstraints::isCA)
                            .isPresent()
                    || usages().contains(KeyUsageBit.KEY_CERT_SIGN)
                    || usages().contains(KeyUsageBit.CRL_SIGN)
                    || bearsIssuersName();
        }

        public List<KeyUsageBit> usages() {
            return Der.extension(tbs.getExtensions(), Extension.keyUsage, KeyUsage::getInstance)
                    .map(KeyUsageBit::in)
                    .orElse(List.of());
        }

        /** A certificate that names no purpose is good for any. */
        public List<KeyPurposeId> purposes() {
            return Der.extension(tbs.getExtensions(), Extension.extendedKeyUsage, ExtendedKeyUsage::getInstance)
                    .map(usage -> List.of(usage.getUsages()))
                    .orElse(List.of(KeyPurposeId.anyExtendedKeyUsage));
        }

        /** Some clients take "any purpose" to include this one. */
        public boolean mayAnswerOcsp() {
            return purposes().contains(KeyPurposeId.id_kp_OCSPSigning)
                    || purposes().contains(KeyPurposeId.anyExtendedKeyUsage);
        }

        public List<GeneralName> alternativeNames() {
            return Der.extension(tbs.getExtensions(), Extension.subjectAlternativeName, GeneralNames::getInstance)
                    .map(names -> List.of(names.getNames()))
                    .orElse(List.of());
        }

        public List<String> alternativeNameTexts() {
            return alternativeNames().stream().map(GeneralNameText::of).toList();
        }

        public String serial() {
            return Serials.hex(tbs.getSerialNumber().getValue());
        }

        public Instant notBefore() {
            return tbs.getStartDate().getDate().toInstant();
        }

        public Instant notAfter() {
            return tbs.getEndDate().getDate().toInstant();
        }

        /** As a root's own certificate is, and the links between its keys. */
        public boolean isSelfIssued() {
            return Names.same(tbs.getSubject(), tbs.getIssuer());
        }

        private boolean bearsIssuersName() {
            Set<NameFolding.Attribute> issuer = NameFolding.attributes(tbs.getIssuer());
            return Stream.concat(
                            Stream.of(tbs.getSubject()),
                            alternativeNames().stream().map(GeneralName::getName))
                    .anyMatch(name -> name instanceof X500Name directory
                            && NameFolding.attributes(directory).equals(issuer));
        }
    }

    /** @param head all but the entries */
    record Crl(TBSCertList head, CrlEntries entries) implements ToBeSigned {
        public Optional<BigInteger> number() {
            return Der.extension(head.getExtensions(), Extension.cRLNumber, CRLNumber::getInstance)
                    .map(CRLNumber::getCRLNumber);
        }

        public Instant thisUpdate() {
            return head.getThisUpdate().getDate().toInstant();
        }
    }

    record OcspResponse(ResponseData tbs) implements ToBeSigned {}

    /** The key's own request for a certificate from an outside CA. */
    record Request(CertificationRequestInfo tbs) implements ToBeSigned {}

    /** As audit logs name it. */
    default String kind() {
        return this instanceof Cert
                ? "Cert"
                : this instanceof Crl ? "Crl" : this instanceof Request ? "Request" : "OcspResponse";
    }

    /** @throws CosealException if the bytes are anything else, or over a limit */
    static ToBeSigned parse(byte[] bytes) {
        return refusingMalformed(() -> {
            DerHeader whole = DerHeader.strictlyAt(bytes, 0, bytes.length);
            if (whole.tag() != DerHeader.SEQUENCE || whole.end() != bytes.length) {
                throw new IllegalArgumentException("it is not one sequence");
            }
            DerHeader first = DerHeader.strictlyAt(bytes, whole.contents(), whole.end());
            if (first.tag() == BERTags.INTEGER && first.size() == 3 && bytes[first.contents()] == 1) {
                return CrlParser.read(bytes, whole);
            }
            Der.require(bytes.length <= LARGEST_CERTIFICATE, "only a CRL may be over 256 KiB");
            return switch (first.tag()) {
                case BERTags.INTEGER -> new Request(CertificateParser.request(bytes));
                case BERTags.CONTEXT_SPECIFIC | BERTags.CONSTRUCTED -> new Cert(CertificateParser.certificate(bytes));
                default -> new OcspResponse(OcspParser.read(bytes));
            };
        });
    }

    /** Bouncy Castle reports malformed ASN.1 by many kinds of unchecked exception. */
    static <T> T refusingMalformed(Supplier<T> parsing) {
        try {
            return parsing.get();
        } catch (CosealException e) {
            throw e.problem() == Problem.INVALID ? malformed(e.getMessage()) : e;
        } catch (RuntimeException e) {
            throw malformed("a ca key signs only a well-formed certificate, CRL or OCSP response, never raw bytes."
                    + " To sign other data, create a key with --purpose raw.");
        }
    }

    /** The name that the key would sign as, if these bytes are a CA certificate or a request. The nodes judge again. */
    static Optional<X500Name> issuerIfForCa(byte[] toBeSigned) {
        try {
            ASN1Sequence fields = ASN1Sequence.getInstance(toBeSigned);
            if (fields.getObjectAt(0) instanceof ASN1Integer version) {
                return version.hasValue(0)
                        ? Optional.of(
                                CertificationRequestInfo.getInstance(fields).getSubject())
                        : Optional.empty();
            }
            TBSCertificate certificate = TBSCertificate.getInstance(fields);
            BasicConstraints constraints = BasicConstraints.fromExtensions(certificate.getExtensions());
            return constraints != null && constraints.isCA() ? Optional.of(certificate.getIssuer()) : Optional.empty();
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    /** Empty unless these bytes look like a certificate or a CRL. Not by {@link #parse}, which a host's Bouncy Castle may be too old for. */
    static Optional<X500Name> issuerOf(byte[] toBeSigned) {
        try {
            ASN1Sequence fields = ASN1Sequence.getInstance(toBeSigned);
            return Optional.of(
                    fields.getObjectAt(0) instanceof ASN1Integer
                            ? TBSCertList.getInstance(fields).getIssuer()
                            : TBSCertificate.getInstance(fields).getIssuer());
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    private static CosealException malformed(String complaint) {
        return Problem.REFUSED.because("policy rule \"format\": " + complaint);
    }
}
