package io.coseal.signer.x509;

import java.time.Duration;
import java.time.Instant;
import org.bouncycastle.cert.X509CertificateHolder;

/** The period of a certificate, a CRL or an OCSP response. */
public record Validity(Instant start, Instant end) {
    /** Another replica's clock may be a little ahead. What starts later still was made by a clock that was wrong. */
    public static final Duration TOLERATED_LEAD = Duration.ofSeconds(10);

    public static Validity of(X509CertificateHolder certificate) {
        return new Validity(
                certificate.getNotBefore().toInstant(),
                certificate.getNotAfter().toInstant());
    }

    public boolean includes(Instant now) {
        return !start.isAfter(now.plus(TOLERATED_LEAD)) && end.isAfter(now);
    }

    public Duration length() {
        return Duration.between(start, end);
    }

    public Instant middle() {
        return start.plus(length().dividedBy(2));
    }
}
