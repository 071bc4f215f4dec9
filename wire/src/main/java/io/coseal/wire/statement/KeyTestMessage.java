package io.coseal.wire.statement;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.wire.Bytes;
import java.util.Arrays;

/**
 * The one thing that a {@code ca} key signs besides X.509 structures, to show that it works. It is fixed
 * text and a nonce in hexadecimal. It cannot be read as DER, so the signature certifies nothing.
 */
public final class KeyTestMessage {
    private static final String PREFIX = "Coseal key test ";
    private static final int NONCE_BYTES = 16;

    /** What EJBCA signs when it tests a key by itself, as before it renews a CA. */
    private static final byte[] OF_EJBCA = "Lillan gick pa vagen ut, motte dar en katt...".getBytes(US_ASCII);

    private KeyTestMessage() {}

    public static byte[] fresh() {
        return (PREFIX + Bytes.random(NONCE_BYTES).hex()).getBytes(US_ASCII);
    }

    public static boolean is(byte[] message) {
        return Arrays.equals(message, OF_EJBCA)
                || (message.length == PREFIX.length() + 2 * NONCE_BYTES
                        && new String(message, US_ASCII).matches(PREFIX + "[0-9a-f]+"));
    }
}
