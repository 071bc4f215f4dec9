package io.coseal.mpc.ot;

import java.util.Arrays;
import java.util.List;

/** Byte strings of one length. Nothing here branches on a bit or on the bytes. */
final class ByteArrays {
    private ByteArrays() {}

    static byte[] part(byte[] joined, int index, int length) {
        return Arrays.copyOfRange(joined, index * length, (index + 1) * length);
    }

    static byte[] join(List<byte[]> parts) {
        return org.bouncycastle.util.Arrays.concatenate(parts.toArray(byte[][]::new));
    }

    static byte[] select(int bit, byte[] ifZero, byte[] ifOne) {
        byte[] result = ifZero.clone();
        xorIf(bit, result, ifZero);
        xorIf(bit, result, ifOne);
        return result;
    }

    static void xorIf(int bit, byte[] target, byte[] x) {
        for (int i = 0; i < target.length; i++) {
            target[i] ^= (byte) (x[i] & -bit);
        }
    }
}
