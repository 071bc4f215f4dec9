package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.math.BigInteger;

/** Certificate serial numbers as text. */
public final class Serials {
    private Serials() {}

    /** Lower case, in whole octets, with no sign octet: OpenSSL's form but for the case. */
    public static String hex(BigInteger serial) {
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

    /** The one spelling of whatever {@link #parse} takes. */
    public static String canonical(String text) {
        return hex(parse(text));
    }
}
