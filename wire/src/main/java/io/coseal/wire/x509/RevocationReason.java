package io.coseal.wire.x509;

import java.util.Arrays;
import org.bouncycastle.asn1.x509.CRLReason;

/** The reasons of RFC 5280 §5.3.1 that apply to certificates. All are final but a hold and its release. */
public enum RevocationReason {
    UNSPECIFIED("unspecified", CRLReason.unspecified),
    KEY_COMPROMISE("keyCompromise", CRLReason.keyCompromise),
    CA_COMPROMISE("cACompromise", CRLReason.cACompromise),
    AFFILIATION_CHANGED("affiliationChanged", CRLReason.affiliationChanged),
    SUPERSEDED("superseded", CRLReason.superseded),
    CESSATION_OF_OPERATION("cessationOfOperation", CRLReason.cessationOfOperation),
    PRIVILEGE_WITHDRAWN("privilegeWithdrawn", CRLReason.privilegeWithdrawn),
    CERTIFICATE_HOLD("certificateHold", CRLReason.certificateHold),
    /** The end of a hold. It is on record, but on no CRL. */
    RELEASED("removeFromCRL", CRLReason.removeFromCRL);

    private final String label;
    private final int code;

    RevocationReason(String label, int code) {
        this.label = label;
        this.code = code;
    }

    /** Any other reason, as an inherited CRL may give, is unspecified. */
    public static RevocationReason ofCode(int code) {
        return Arrays.stream(values())
                .filter(reason -> reason.code == code)
                .findFirst()
                .orElse(UNSPECIFIED);
    }

    /** A later revocation replaces a reason only with a graver one. */
    public int gravity() {
        return this == KEY_COMPROMISE ? 2 : this == CA_COMPROMISE ? 1 : 0;
    }

    public boolean isFinal() {
        return this != CERTIFICATE_HOLD && this != RELEASED;
    }

    public int code() {
        return code;
    }

    @Override
    public String toString() {
        return label;
    }
}
