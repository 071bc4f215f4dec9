package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;

/**
 * One entry of a CRL.
 *
 * @param serial as {@link Serials#hex} writes it, so that one serial has one spelling
 * @param time in whole seconds, which is all that X.509 keeps
 */
public record Revocation(String serial, Instant time, RevocationReason reason) {
    private static final Instant FIRST = Instant.parse("1950-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59Z");

    public Revocation {
        if (!Serials.isCanonical(serial) || time.isBefore(FIRST) || time.isAfter(LAST)) {
            throw Problem.INVALID.because("a revocation's serial or date is malformed");
        }
        time = time.truncatedTo(ChronoUnit.SECONDS);
    }

    /** The first revocation stands, except that any may say that a key was compromised. */
    public Revocation merge(Revocation other) {
        Revocation first = other.time.isBefore(time) ? other : this;
        RevocationReason graver = other.reason.gravity() > reason.gravity() ? other.reason : reason;
        return new Revocation(serial, first.time, graver.gravity() > 0 ? graver : first.reason);
    }

    /** Whether the other would add nothing to this one. */
    public boolean covers(Revocation other) {
        return merge(other).equals(this) && serial.equals(other.serial);
    }

    /** Any reason that is not final reads as unspecified. */
    public static Revocation of(TBSCertList.CRLEntry entry) {
        return new Revocation(
                Serials.hex(entry.getUserCertificate().getValue()),
                entry.getRevocationDate().getDate().toInstant(),
                RevocationReason.ofCode(reasonCode(entry)));
    }

    public static int reasonCode(TBSCertList.CRLEntry entry) {
        return Der.extension(entry.getExtensions(), Extension.reasonCode, CRLReason::getInstance)
                .map(reason -> reason.getValue().intValue())
                .orElse(CRLReason.unspecified);
    }
}
