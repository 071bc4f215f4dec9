package io.coseal.wire.x509;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1UTCTime;
import org.bouncycastle.asn1.x509.Time;

/** RFC 5280 §4.1.2.5: UTC, to the second, on a day that exists. Bouncy Castle takes much else. */
final class TimeValidator {
    private static final Pattern TIME =
            Pattern.compile("([0-9]{2})?([0-9]{2})([0-9]{2})([0-9]{2})([0-9]{2})([0-9]{2})([0-9]{2})Z");
    private static final int FIRST_SHORT_YEAR = 1950;
    private static final int LAST_SHORT_YEAR = 2049;

    private TimeValidator() {}

    /** For a certificate or a CRL, in which the year decides the type. */
    static Time of(Time time) {
        int year = read(time.toASN1Primitive()).getYear();
        Der.require(
                (time.toASN1Primitive() instanceof ASN1UTCTime)
                        == (year >= FIRST_SHORT_YEAR && year <= LAST_SHORT_YEAR),
                "a time from 1950 to 2049 must be a UTCTime");
        return time;
    }

    static ASN1GeneralizedTime of(ASN1GeneralizedTime time) {
        read(time);
        return time;
    }

    private static LocalDateTime read(ASN1Primitive time) {
        byte[] encoded = Der.encodeAsRead(time);
        Matcher parts = TIME.matcher(new String(encoded, 2, encoded.length - 2, US_ASCII));
        Der.require(
                parts.matches() && (parts.group(1) == null) == (time instanceof ASN1UTCTime),
                "a time must be in UTC, to the second");
        IntUnaryOperator part = group -> Integer.parseInt(parts.group(group));
        int year = parts.group(1) == null
                ? FIRST_SHORT_YEAR + (part.applyAsInt(2) + 50) % 100
                : 100 * part.applyAsInt(1) + part.applyAsInt(2);
        LocalDate day = LocalDate.of(year, part.applyAsInt(3), part.applyAsInt(4));
        return day.atTime(part.applyAsInt(5), part.applyAsInt(6), part.applyAsInt(7));
    }
}
