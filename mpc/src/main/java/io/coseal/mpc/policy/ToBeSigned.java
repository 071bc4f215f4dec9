package io.coseal.mpc.policy;

import io.coseal.wire.CosealException;
import io.coseal.wire.Names;
import io.coseal.wire.Usage;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.ocsp.ResponseData;
import org.bouncycastle.asn1.pkcs.CertificationRequestInfo;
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
    /** Only a CRL may be larger. */
    int LARGEST_CERTIFICATE = 256 << 10;

    record Cert(TBSCertificate tbs) implements ToBeSigned {
        /** Whether its holder could sign certificates or CRLs in this CA's name or below it. */
        public boolean isForCa() {
            Extensions extensions = tbs.getExtensions();
            return Der.extension(extensions, Extension.basicConstraints, BasicConstraints::getInstance)
                            .filter(BasicConstraints::isCA)
                            .isPresent()
                    || usages().contains(Usage.KEY_CERT_SIGN)
                    || usages().contains(Usage.CRL_SIGN)
                    || Names.same(tbs.getSubject(), tbs.getIssuer());
        }

        public List<Usage> usages() {
            return Der.extension(tbs.getExtensions(), Extension.keyUsage, KeyUsage::getInstance)
                    .map(Usage::in)
                    .orElse(List.of());
        }

        public List<GeneralName> alternativeNames() {
            return Der.extension(tbs.getExtensions(), Extension.subjectAlternativeName, GeneralNames::getInstance)
                    .map(names -> List.of(names.getNames()))
                    .orElse(List.of());
        }
    }

    /** Its entries stay unparsed until they are walked, so that a long list takes little memory. */
    record Crl(TBSCertList tbs) implements ToBeSigned {}

    record OcspResponse(ResponseData tbs) implements ToBeSigned {}

    /** The key's own request for a certificate from an outside CA. */
    record Request(CertificationRequestInfo tbs) implements ToBeSigned {}

    /** @throws CosealException if the bytes are anything else */
    static ToBeSigned parse(byte[] bytes) {
        return Rule.FORMAT.guard(() -> {
            ASN1Encodable first;
            ASN1Sequence fields;
            try (ASN1InputStream in = new ASN1InputStream(bytes, true)) {
                fields = ASN1Sequence.getInstance(in.readObject());
                if (!Arrays.equals(fields.getEncoded(ASN1Encoding.BER), bytes)) {
                    throw new IllegalArgumentException("there is more than one DER value");
                }
                first = fields.getObjectAt(0);
            } catch (IOException e) {
                throw new IllegalArgumentException(e.getMessage(), e);
            }
            if (first instanceof ASN1Integer version && version.hasValue(1)) {
                return new Crl(TBSCertList.getInstance(fields));
            }
            Rule.FORMAT.require(bytes.length <= LARGEST_CERTIFICATE, "only a CRL may be over 256 KiB");
            if (first instanceof ASN1Integer) {
                return new Request(Der.parse(bytes, CertificationRequestInfo::getInstance));
            }
            return ASN1TaggedObject.getInstance(first).hasContextTag(0)
                    ? new Cert(Der.parse(bytes, TBSCertificate::getInstance))
                    : new OcspResponse(Der.parse(bytes, ResponseData::getInstance));
        });
    }
}
