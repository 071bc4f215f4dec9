package io.coseal.wire.x509;

import static java.util.stream.Collectors.toSet;

import io.coseal.wire.Bytes;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;

/** What text may become before a client compares it: by IDNA for hosts, and by RFC 4518 for distinguished names. */
public final class NameFolding {
    /** Unicode's default ignorable code points, with those that only RFC 3454 §B.1 drops. */
    private static final Pattern IGNORED =
            Pattern.compile("[\\p{Cf}\\u034f\\u115f\\u1160\\u17b4\\u17b5\\u1806\\u180b-\\u180f"
                    + "\\u2065\\u3164\\ufe00-\\ufe0f\\uffa0\\ufff0-\\ufff8\\ufffc\\x{e0000}-\\x{e0fff}]");

    private static final Pattern BLANK = Pattern.compile("[\\p{Z}\\p{Cc}]");

    public record Attribute(String type, String value) {}

    private NameFolding() {}

    /** In NFKC, with every kind of full stop as a dot, and without what is invisible or space at the ends. */
    public static String text(String text) {
        return Normalizer.normalize(IGNORED.matcher(text).replaceAll(""), Normalizer.Form.NFKC)
                .replace('\u3002', '.')
                .strip();
    }

    /** The round trip through upper case makes ß into ss, and a dotless i into i. */
    public static String caseless(String text) {
        return text(text(text)
                        .replace('\u0130', 'i')
                        .toLowerCase(Locale.ROOT)
                        .toUpperCase(Locale.ROOT)
                        .toLowerCase(Locale.ROOT))
                .replace("i\u0307", "i");
    }

    /** Without order, string types, case or spaces, as there is a client that overlooks each. */
    public static Set<Attribute> attributes(X500Name name) {
        return NameValidator.attributes(name)
                .map(pair -> new Attribute(pair.getType().getId(), value(pair.getValue())))
                .collect(toSet());
    }

    private static String value(ASN1Encodable value) {
        return value instanceof ASN1String && !(value instanceof ASN1BitString)
                ? BLANK.matcher(caseless(Names.text(value))).replaceAll("")
                : Bytes.of(Der.encode(value)).hex();
    }
}
