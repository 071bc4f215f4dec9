package io.coseal.wire.crypto;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.json.DurableFiles;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.bouncycastle.util.Strings;

/** A passphrase, a PIN or a key file's line, which closing wipes. Methods that take its characters only borrow them. */
public final class Passphrase implements AutoCloseable {
    private static final String KEY_FILE_PREFIX = "coseal-key-1-";
    private static final int KEY_FILE_BYTES = 32;
    private static final int LARGEST_FILE = 64 << 10;
    private static final Pattern KEY_FILE = Pattern.compile(KEY_FILE_PREFIX + "[0-9a-f]{" + 2 * KEY_FILE_BYTES + "}");
    private static final char BYTE_ORDER_MARK = 0xfeff;

    private final char[] chars;
    private volatile boolean wiped;

    private Passphrase(char[] chars) {
        this.chars = chars;
    }

    /** Takes the array without copying it. */
    public static Passphrase wrap(char[] chars) {
        return new Passphrase(chars);
    }

    /** That many random bytes, in hexadecimal. */
    public static Passphrase random(int bytes) {
        return random("", bytes, "");
    }

    /** The first line of a file, however an editor saved it. */
    public static Passphrase read(Path file) {
        try (Secret contents = DurableFiles.readSecret(file, LARGEST_FILE)) {
            CharBuffer text = charsetOf(contents.bytes()).decode(ByteBuffer.wrap(contents.bytes()));
            CharBuffer line = CharBuffer.allocate(text.length());
            text.chars()
                    .filter(c -> c != BYTE_ORDER_MARK)
                    .takeWhile(c -> c != '\r' && c != '\n')
                    .forEach(c -> line.put((char) c));
            char[] chars = Arrays.copyOf(line.array(), line.position());
            List.of(text, line).forEach(copy -> Arrays.fill(copy.array(), '\0'));
            if (chars.length == 0) {
                throw Problem.INVALID.because(file + " is empty. Put the secret on its first line.");
            }
            return new Passphrase(chars);
        }
    }

    /** Stored keys were derived from text that was read in just this way, so the rule is part of their format. */
    private static Charset charsetOf(byte[] file) {
        ByteBuffer start = ByteBuffer.wrap(file);
        if (file.length >= 4 && (start.getInt(0) == 0xfffe0000 || (start.getInt(0) & 0xffffff) == 0)) {
            return Charset.forName("UTF-32LE");
        } else if (file.length >= 4 && start.getChar(0) == 0) {
            return Charset.forName("UTF-32BE");
        } else if (file.length >= 2 && (start.getChar(0) == 0xfffe || file[1] == 0)) {
            return UTF_16LE;
        }
        return file.length >= 2 && (start.getChar(0) == BYTE_ORDER_MARK || file[0] == 0) ? UTF_16BE : UTF_8;
    }

    /** Reads a key file, having made it if there was none. */
    public static Passphrase keyFile(Path file) {
        if (!Files.exists(file)) {
            try (Passphrase line = random(KEY_FILE_PREFIX, KEY_FILE_BYTES, "\n");
                    Secret contents = Secret.wrap(Strings.toByteArray(line.chars))) {
                DurableFiles.writeBytes(file, contents.bytes());
            }
        }
        return read(file);
    }

    /** The array itself. Once wiped it is refused, so that nothing is ever locked under zeros. */
    public char[] chars() {
        if (wiped) {
            throw new IllegalStateException("the passphrase has been wiped");
        }
        return chars;
    }

    /** Wipes one that is too short. */
    public Passphrase requireLength(String what, int shortest) {
        if (chars.length < shortest) {
            close();
            throw Problem.INVALID.because(what + " has at least " + shortest + " characters");
        }
        return this;
    }

    @Override
    public void close() {
        wiped = true;
        Arrays.fill(chars, '\0');
    }

    static boolean isOfKeyFile(char[] chars) {
        return KEY_FILE.matcher(CharBuffer.wrap(chars)).matches();
    }

    private static Passphrase random(String before, int bytes, String after) {
        CharBuffer text = CharBuffer.allocate(before.length() + 2 * bytes + after.length())
                .put(before);
        try (Secret random = Secret.random(bytes)) {
            HexFormat.of().formatHex(text, random.bytes());
        }
        return new Passphrase(text.put(after).array());
    }
}
