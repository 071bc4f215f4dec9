package io.coseal.wire;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.XmlStreamReader;

/** Text that comes from users. */
public final class Text {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int BRIEF = 120;

    private Text() {}

    public static boolean isName(String name) {
        return NAME.matcher(name).matches();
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

    /** UTF-8, or what a byte order mark says. NULs are dropped: ASCII in UTF-16 or UTF-32 is full of them. */
    public static String decode(byte[] bytes) {
        // Despite its name, the library's reader goes by the byte order mark of any text.
        try (Reader text = XmlStreamReader.builder().setByteArray(bytes).get()) {
            return IOUtils.toString(text).replaceAll("[\\x00\\ufeff]", "");
        } catch (IOException e) {
            throw Problem.INVALID.because("it is not text. Save it as UTF-8.", e);
        }
    }
}
