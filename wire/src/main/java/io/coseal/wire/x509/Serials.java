package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.bouncycastle.util.BigIntegers;

/** Certificate serial numbers as text. */
public final class Serials {
    private static final Pattern CANONICAL = Pattern.compile("00|(?!00)[0-9a-f]{2,42}");

    private Serials() {}

    /** Lower case, in whole octets, with no sign octet: OpenSSL's form but for the case. */
    public static String hex(BigInteger serial) {
        if (serial.signum() > 0) {
            return HexFormat.of().formatHex(BigIntegers.asUnsignedByteArray(serial));
        }
        String digits = serial.toString(16);
        return digits.length() % 2 == 0 ? digits : "0" + digits;
    }

    /** Takes what tools print: either case, with colons or spaces, and after 0x or serial=. */
    public static BigInteger parse(String text) {
        String digits = text.strip().replaceFirst("(?i)^(serial=)?(0x)?", "").replaceAll("[:\\s]", "");
        if (!digits.matches("\\p{XDigit}{1,42}")) {
            throw Problem.INVALID.because("'" + Text.brief(text) + "' is not a serial number in hexadecimal");
        }
        return new BigInteger(digits, 16);
    }

    /** Whether {@link #canonical} would leave it as it is. A long CRL asks this millions of times. */
    static boolean isCanonical(String text) {
        return text.length() % 2 == 0 && CANONICAL.matcher(text).matches();
    }

    /** The one spelling of whatever {@link #parse} takes. */
    public static String canonical(String text) {
        return hex(parse(text));
    }
}
