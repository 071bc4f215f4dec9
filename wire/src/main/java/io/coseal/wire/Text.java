package io.coseal.wire;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Text that comes from users. */
public final class Text {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int BRIEF = 120;

    private Text() {}

    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
    }

    /** The first line of a file, however an editor saved it. */
    public static String readSecret(Path file) {
        return decode(Documents.readBytes(file, 1 << 16))
                .lines()
                .findFirst()
                .filter(line -> !line.isEmpty())
                .orElseThrow(() -> Problem.INVALID.because(file + " is empty. Put the secret on its first line."));
    }

    /** Names end up in file names and URLs, so they are kept plain. */
    public static String requireName(String what, String name) {
        if (!isName(name)) {
            throw Problem.INVALID.because(
                    "'" + brief(name) + "' cannot name " + what
                            + ". Use up to 64 letters, digits, dots, hyphens and underscores, starting with a letter or digit.");
        }
        return name;
    }

    /** Escapes whatever could forge a log line, or steer a terminal. */
    public static String printable(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)));
    }

    /** Printable, and short enough to quote in an error. */
    public static String brief(String text) {
        return brief(text, BRIEF);
    }

    public static String brief(String text, int length) {
        return printable(text.length() > length ? text.substring(0, length) + "..." : text);
    }

    /** Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Coseal's formats all start in ASCII. */
    public static String decode(byte[] bytes) {
        String start = HexFormat.of().formatHex(bytes, 0, Math.min(4, bytes.length));
        String charset = "UTF-8";
        if (start.matches("fffe0000|..000000")) {
            charset = "UTF-32LE";
        } else if (start.matches("0000....")) {
            charset = "UTF-32BE";
        } else if (start.matches("(fffe|..00).*")) {
            charset = "UTF-16LE";
        } else if (start.matches("(feff|00..).*")) {
            charset = "UTF-16BE";
        }
        return new String(bytes, Charset.forName(charset)).replace("\ufeff", "");
    }
}
