package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.bouncycastle.util.BigIntegers;

/** Certificate serial numbers as text. RFC 5280 forbids negative ones, but other CAs have issued them. */
public final class Serials {
    private static final Pattern CANONICAL = Pattern.compile("00|-?(?!00)([0-9a-f]{2}){1,21}");

    private Serials() {}

    /** Lower case, in whole octets, with no sign octet: OpenSSL's form but for the case. */
    public static String hex(BigInteger serial) {
        return (serial.signum() < 0 ? "-" : "")
                + HexFormat.of().formatHex(BigIntegers.asUnsignedByteArray(serial.abs()));
    }

    /** Takes what tools print: either case, with colons or spaces, and after 0x or serial=. */
    public static BigInteger parse(String text) {
        String digits =
                text.strip().replaceFirst("(?i)^(?:serial=)?(-?)(?:0x)?", "$1").replaceAll("[:\\s]", "");
        if (!digits.matches("-?\\p{XDigit}{1,42}")) {
            throw Problem.INVALID.because(
                    "'" + Text.brief(text) + "' is not a serial number in hexadecimal." + hintFor(digits));
        }
        return new BigInteger(digits, 16);
    }

    /** As Java's and Windows's tools may show it. */
    public static String ofDecimal(String text) {
        if (!text.strip().matches("-?\\d{1,50}")) {
            throw Problem.INVALID.because("'" + Text.brief(text) + "' is not a serial number in decimal");
        }
        return hex(new BigInteger(text.strip()));
    }

    /** For an error about a serial that was not found. Empty unless it could be decimal. */
    public static String hintFor(String serial) {
        return serial.matches("-?\\d+") ? " If it is in decimal, add --decimal." : "";
    }

    /** Whether {@link #canonical} would leave it as it is. A long CRL asks this millions of times. */
    static boolean isCanonical(String text) {
        return CANONICAL.matcher(text).matches();
    }

    /** The one spelling of whatever {@link #parse} takes. */
    public static String canonical(String text) {
        return hex(parse(text));
    }
}
