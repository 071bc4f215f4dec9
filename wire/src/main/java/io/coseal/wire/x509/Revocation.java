package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.bouncycastle.asn1.x509.Time;

/**
 * What is on record about one serial: an entry of a CRL, or the release of a hold.
 *
 * @param serial as {@link Serials#hex} writes it, so that one serial has one spelling
 * @param time in whole seconds, which is all that X.509 keeps
 * @param invalidSince the invalidity date of RFC 5280 §5.3.2
 */
public record Revocation(String serial, Instant time, RevocationReason reason, Optional<Instant> invalidSince) {
    private static final Instant FIRST = Instant.parse("1950-01-01T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59Z");

    public Revocation {
        if (!Serials.isCanonical(serial)
                || isOutOfRange(time)
                || invalidSince.filter(Revocation::isOutOfRange).isPresent()) {
            throw Problem.INVALID.because("a revocation's serial or date is malformed");
        }
        time = time.truncatedTo(ChronoUnit.SECONDS);
        invalidSince = invalidSince.map(date -> date.truncatedTo(ChronoUnit.SECONDS));
    }

    public Revocation(String serial, Instant time, RevocationReason reason) {
        this(serial, time, reason, Optional.empty());
    }

    /** Whether a CRL lists it. */
    public boolean isInForce() {
        return reason != RevocationReason.RELEASED;
    }

    /**
     * Copies get entries in any order. A final revocation outweighs holds and releases, of which the latest counts.
     * Of final ones the first stands, except that any may say that a key was compromised, or was invalid earlier.
     */
    public Revocation merge(Revocation other) {
        if (reason.isFinal() != other.reason.isFinal()) {
            return reason.isFinal() ? this : other;
        }
        if (!reason.isFinal() && !(time.equals(other.time) && reason == other.reason)) {
            return other.time.isAfter(time) || (other.time.equals(time) && other.isInForce()) ? other : this;
        }
        Revocation first = other.time.isBefore(time) ? other : this;
        RevocationReason graver = other.reason.gravity() > reason.gravity() ? other.reason : reason;
        Optional<Instant> earliest = Stream.concat(invalidSince.stream(), other.invalidSince.stream())
                .min(Comparator.naturalOrder());
        return new Revocation(serial, first.time, graver.gravity() > 0 ? graver : first.reason, earliest);
    }

    /** Whether the other would add nothing to this one. */
    public boolean covers(Revocation other) {
        return merge(other).equals(this) && serial.equals(other.serial);
    }

    /** Whether this is the state that the other asks for, whenever it came about. */
    public boolean fulfils(Revocation wanted) {
        return covers(new Revocation(wanted.serial, time, wanted.reason, wanted.invalidSince))
                && (wanted.isInForce() || !isInForce());
    }

    /** A reason that is unknown, or has no place on a full CRL, reads as unspecified. */
    public static Revocation of(TBSCertList.CRLEntry entry) {
        RevocationReason reason = RevocationReason.ofCode(reasonCode(entry));
        return new Revocation(
                Serials.hex(entry.getUserCertificate().getValue()),
                entry.getRevocationDate().getDate().toInstant(),
                reason == RevocationReason.RELEASED ? RevocationReason.UNSPECIFIED : reason,
                Der.extension(entry.getExtensions(), Extension.invalidityDate, ASN1GeneralizedTime::getInstance)
                        .map(date -> new Time(date).getDate().toInstant()));
    }

    public static int reasonCode(TBSCertList.CRLEntry entry) {
        return Der.extension(entry.getExtensions(), Extension.reasonCode, CRLReason::getInstance)
                .map(reason -> reason.getValue().intValue())
                .orElse(CRLReason.unspecified);
    }

    private static boolean isOutOfRange(Instant date) {
        return date.isBefore(FIRST) || date.isAfter(LAST);
    }
}
