package io.coseal.signer.x509;

import io.coseal.wire.Problem;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import org.bouncycastle.cert.X509CertificateHolder;

/** How long a certificate is to last. */
public record Lifetime(Duration length) {
    static final int MOST_DAYS = 36_525;

    public Lifetime {
        if (length.compareTo(Duration.ofMinutes(1)) < 0 || length.compareTo(Duration.ofDays(MOST_DAYS)) > 0) {
            throw Problem.INVALID.because("a certificate lasts 1 to " + MOST_DAYS + " days, or at least a minute, not "
                    + (length.toSeconds() % Duration.ofDays(1).toSeconds() == 0
                            ? length.toDays()
                            : length.toSeconds() + " s"));
        }
    }

    public static Lifetime ofDays(int days) {
        return new Lifetime(Duration.ofDays(days));
    }

    /** That of an earlier certificate, to the minute. */
    public static Lifetime of(X509CertificateHolder certificate) {
        Duration span = Validity.of(certificate).length().plusSeconds(1).truncatedTo(ChronoUnit.MINUTES);
        Lifetime whole = new Lifetime(Collections.min(
                List.of(Collections.max(List.of(span, Duration.ofMinutes(2))), Duration.ofDays(MOST_DAYS))));
        return whole.isInDays() ? whole : new Lifetime(whole.length.minus(CertificateBuilder.BACKDATING));
    }

    public boolean isInDays() {
        return length.equals(Duration.ofDays(length.toDays()));
    }

    /** The fewest days that cover it. */
    public int days() {
        return (int) span().minusSeconds(1).toDays() + 1;
    }

    /** From the start, which is a little in the past. That would eat up a short life, so only whole days include it. */
    Duration span() {
        return isInDays() ? length : length.plus(CertificateBuilder.BACKDATING);
    }
}
