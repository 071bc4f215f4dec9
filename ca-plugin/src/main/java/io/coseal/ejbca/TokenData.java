package io.coseal.ejbca;

import io.coseal.wire.json.FormatVersion;
import java.util.List;

/** What EJBCA stores for a token beside its properties, which saving the token in the admin pages would drop. */
@FormatVersion(1)
record TokenData(String settings, List<Pin> pins) {
    /** @param fingerprint SHA-256 of the public key */
    record Pin(String alias, String fingerprint) {}
}
