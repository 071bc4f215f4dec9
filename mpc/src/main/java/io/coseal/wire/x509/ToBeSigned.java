package io.coseal.wire.x509;

import io.coseal.node.policy.PolicyRule;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.BERTags;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.bouncycastle.asn1.x509.TBSCertificate;

/** The four things that a {@code ca} key signs. Their first fields differ, so no bytes are two of them. */
public sealed interface ToBeSigned {
    /** Only a CRL may be larger, and only by its entries. */
    int LARGEST_CERTIFICATE = 256 << 10;

    record Cert(TBSCertificate tbs) implements ToBeSigned {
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

        public List<GeneralName> alternativeNames() {
            return Der.extension(tbs.getExtensions(), Extension.subjectAlternativeName, GeneralNames::getInstance)
                    .map(names -> List.of(names.getNames()))
                    .orElse(List.of());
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
    record Crl(TBSCertList head, CrlEntries entries) implements ToBeSigned {}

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
        return PolicyRule.FORMAT.guard(() -> {
            DerHeader whole = DerHeader.strictlyAt(bytes, 0, bytes.length);
            if (whole.tag() != DerHeader.SEQUENCE || whole.end() != bytes.length) {
                throw new IllegalArgumentException("it is not one sequence");
            }
            DerHeader first = DerHeader.strictlyAt(bytes, whole.contents(), whole.end());
            if (first.tag() == BERTags.INTEGER && first.size() == 3 && bytes[first.contents()] == 1) {
                return CrlFormat.read(bytes, whole);
            }
            Der.require(bytes.length <= LARGEST_CERTIFICATE, "only a CRL may be over 256 KiB");
            return switch (first.tag()) {
                case BERTags.INTEGER -> new Request(CertificateFormat.request(bytes));
                case BERTags.CONTEXT_SPECIFIC | BERTags.CONSTRUCTED -> new Cert(CertificateFormat.certificate(bytes));
                default -> new OcspResponse(OcspFormat.read(bytes));
            };
        });
    }
}
