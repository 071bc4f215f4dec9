package io.coseal.wire.x509;

import java.math.BigInteger;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** CRL numbers, which have up to 20 octets (RFC 5280 §5.2.3). */
public final class CrlNumbers {
    /** Leaves room for 2^62 more. */
    public static final BigInteger HIGHEST_ADOPTED = BigInteger.TWO.pow(159).subtract(BigInteger.TWO.pow(62));

    private CrlNumbers() {}

    /** It rises with time, so that no number can use up all later ones. */
    public static BigInteger highest(Instant now) {
        return HIGHEST_ADOPTED.add(BigInteger.valueOf(now.toEpochMilli()));
    }

    /** For a database, in which these sort as the numbers do. */
    public static String toText(BigInteger number) {
        return "%040x".formatted(number);
    }

    public static BigInteger fromText(@Nullable String text) {
        return text == null ? BigInteger.ZERO : new BigInteger(text, 16);
    }
}
