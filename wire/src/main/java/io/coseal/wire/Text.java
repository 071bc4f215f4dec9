package io.coseal.wire;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.util.regex.Pattern;

/** Text that comes from users. */
public final class Text {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,63}");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
    private static final int BRIEF = 120;
    private static final char BYTE_ORDER_MARK = 0xfeff;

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

    /** Reads UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Coseal's formats all start in ASCII. */
    public static String decode(byte[] bytes) {
        return new String(bytes, charsetOf(bytes)).replace(String.valueOf(BYTE_ORDER_MARK), "");
    }

    /** The same into one array, which the caller can wipe. */
    public static CharBuffer decodeToBuffer(byte[] bytes) {
        CharBuffer text = CharBuffer.allocate(bytes.length);
        charsetOf(bytes)
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .decode(ByteBuffer.wrap(bytes), text, true);
        CharBuffer kept = CharBuffer.wrap(text.array());
        text.flip().chars().filter(c -> c != BYTE_ORDER_MARK).forEach(c -> kept.put((char) c));
        return kept.flip();
    }

    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length >= Integer.BYTES) {
            int start = ByteBuffer.wrap(bytes).getInt();
            if (start == 0xfffe0000 || (start & 0x00ffffff) == 0) {
                return Charset.forName("UTF-32LE");
            }
            if (start >>> Short.SIZE == 0) {
                return Charset.forName("UTF-32BE");
            }
        }
        if (bytes.length < Character.BYTES) {
            return UTF_8;
        }
        char first = ByteBuffer.wrap(bytes).getChar();
        if (first == Character.reverseBytes(BYTE_ORDER_MARK) || bytes[1] == 0) {
            return UTF_16LE;
        }
        return first == BYTE_ORDER_MARK || bytes[0] == 0 ? UTF_16BE : UTF_8;
    }
}
