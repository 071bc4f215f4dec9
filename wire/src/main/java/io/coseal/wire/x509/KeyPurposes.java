package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/** Extended key usages, written by their names in RFC 5280 or as numeric identifiers. */
public final class KeyPurposes {
    /** Microsoft's. It goes by its number, since released clients know no name for it. */
    public static final String SMART_CARD_LOGON = "1.3.6.1.4.1.311.20.2.2";

    private static final Map<String, KeyPurposeId> NAMED = new TreeMap<>(Map.of(
            "any", KeyPurposeId.anyExtendedKeyUsage,
            "serverAuth", KeyPurposeId.id_kp_serverAuth,
            "clientAuth", KeyPurposeId.id_kp_clientAuth,
            "codeSigning", KeyPurposeId.id_kp_codeSigning,
            "emailProtection", KeyPurposeId.id_kp_emailProtection,
            "timeStamping", KeyPurposeId.id_kp_timeStamping,
            "OCSPSigning", KeyPurposeId.id_kp_OCSPSigning));

    private KeyPurposes() {}

    public static KeyPurposeId oid(String text) {
        if (NAMED.containsKey(text)) {
            return NAMED.get(text);
        }
        if (ASN1ObjectIdentifier.tryFromID(text) == null) {
            throw Problem.INVALID.because(
                    "'" + Text.brief(text) + "' is neither a numeric OID nor one of " + NAMED.keySet());
        }
        return KeyPurposeId.getInstance(numericOid(text));
    }

    public static String name(KeyPurposeId purpose) {
        return NAMED.entrySet().stream()
                .filter(entry -> entry.getValue().equals(purpose))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(purpose.getId());
    }

    public static ASN1ObjectIdentifier numericOid(String text) {
        return Optional.ofNullable(ASN1ObjectIdentifier.tryFromID(text))
                .orElseThrow(() -> Problem.INVALID.because("'" + Text.brief(text) + "' is not an OID such as 1.2.3.4"));
    }
}
