package io.coseal.signer.pkcs11;

import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Statement;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;

/** Reads one call. A number is 64 bits in this machine's order, and bytes follow their length. */
final class Frame {
    /** The largest message, and room for what goes with it. */
    static final int LARGEST = Statement.SignRequest.LARGEST_MESSAGE + (1 << 20);

    private static final int MOST_ATTRIBUTES = 256;

    private final ByteBuffer rest;

    Frame(byte[] bytes) {
        rest = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }

    static byte[] encode(long number) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.nativeOrder())
                .putLong(number)
                .array();
    }

    static byte[] encode(byte[] bytes) {
        return org.bouncycastle.util.Arrays.concatenate(encode(bytes.length), bytes);
    }

    long number() {
        require(rest.remaining() >= Long.BYTES);
        return rest.getLong();
    }

    byte[] bytes() {
        long length = number();
        require(length >= 0 && length <= rest.remaining());
        byte[] bytes = new byte[(int) length];
        rest.get(bytes);
        return bytes;
    }

    /** Of attributes. */
    long count() {
        long count = number();
        require(count >= 0 && count <= MOST_ATTRIBUTES);
        return count;
    }

    Template template() {
        Map<Long, Bytes> values = new HashMap<>();
        for (long left = count(); left > 0; left--) {
            values.put(number(), Bytes.of(bytes()));
        }
        return new Template(values);
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw ReturnValue.ARGUMENTS_BAD.because(
                    "a call is cut short, or has over " + MOST_ATTRIBUTES + " attributes");
        }
    }
}
