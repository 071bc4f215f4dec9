package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The commitment hash c̃ and the polynomial c that it selects. */
public final class Challenge {
    private final byte[] hash;
    private final NttVector ntt;

    private Challenge(byte[] hash, NttVector ntt) {
        this.hash = hash;
        this.ntt = ntt;
    }

    /** FIPS 204, Algorithm 7, lines 15 and 16. */
    public static Challenge of(ParameterSet params, byte[] mu, PolyVector w1) {
        byte[] encoded = BitPacking.pack(w1.coefficients(), params.w1Bits());
        return ofHash(params, Shake.h(mu, encoded).squeeze(params.commitmentHashBytes()));
    }

    public static Challenge ofHash(ParameterSet params, byte[] hash) {
        return new Challenge(hash.clone(), sampleInBall(params, hash).ntt());
    }

    public PolyVector polynomial() {
        return ntt.inverse();
    }

    public byte[] hash() {
        return hash.clone();
    }

    NttVector ntt() {
        return ntt;
    }

    /** FIPS 204, Algorithm 29. */
    private static PolyVector sampleInBall(ParameterSet params, byte[] hash) {
        Shake stream = Shake.h(hash);
        long signs = ByteBuffer.wrap(stream.squeeze(8))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        int[] c = new int[N];
        for (int i = N - params.tau(); i < N; i++) {
            int j;
            do {
                j = stream.squeeze(1)[0] & 0xff;
            } while (j > i);
            c[i] = c[j];
            c[j] = (signs & 1) == 0 ? 1 : Field.Q - 1;
            signs >>>= 1;
        }
        return PolyVector.wrap(c);
    }
}
