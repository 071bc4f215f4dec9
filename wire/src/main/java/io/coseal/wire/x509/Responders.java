package io.coseal.wire.x509;

import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/** The certificate of the service's own OCSP responder, which is of no use for anything else. */
public final class Responders {
    /** The spaces keep any client from reading the name as a host's. */
    public static final String NAME_PREFIX = "OCSP responder of ";

    private Responders() {}

    public static boolean isOnlyForOcsp(ToBeSigned.Cert certificate) {
        X500Name subject = certificate.tbs().getSubject();
        List<String> commonNames = Names.values(subject, BCStyle.CN);
        return certificate.purposes().equals(List.of(KeyPurposeId.id_kp_OCSPSigning))
                && certificate.usages().equals(List.of(KeyUsageBit.DIGITAL_SIGNATURE))
                && certificate.alternativeNames().isEmpty()
                && Names.values(subject, BCStyle.EmailAddress).isEmpty()
                && commonNames.size() == 1
                && commonNames.get(0).startsWith(NAME_PREFIX);
    }
}
