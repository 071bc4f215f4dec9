package io.coseal.core;

import static io.coseal.core.ParameterSet.N;
import static org.bouncycastle.util.Arrays.concatenate;

import java.util.Arrays;

/** A private key in one piece. Only the client that imports a key, and a combiner that makes one, ever hold it. */
@SuppressWarnings("ArrayRecordComponent")
public record WholeKey(FullPublicKey publicKey, byte[] k, PolyVector s1, PolyVector s2) implements Wipeable {
    public static final int SEED_BYTES = 32;

    private static final int HEADER_BYTES = 128;

    /** KeyGen_internal: FIPS 204, Algorithm 6. */
    public static WholeKey fromSeed(ParameterSet params, byte[] seed) {
        if (seed.length != SEED_BYTES) {
            throw new IllegalArgumentException("its seed has " + seed.length + " bytes, not " + SEED_BYTES);
        }
        try (WipeScope scratch = new WipeScope()) {
            Shake stream = scratch.add(Shake.h(seed, new byte[] {(byte) params.k(), (byte) params.l()}));
            byte[] rho = stream.squeeze(32);
            byte[] rhoPrime = scratch.add(stream.squeeze(64));
            return of(
                    params,
                    rho,
                    stream.squeeze(32),
                    expandS(params, rhoPrime, 0, params.l()),
                    expandS(params, rhoPrime, params.l(), params.k()));
        }
    }

    /**
     * skDecode: Algorithm 25, with the checks that it leaves out.
     *
     * @throws IllegalArgumentException naming the part that does not fit the others
     */
    public static WholeKey decode(ParameterSet params, byte[] sk) {
        int count = (params.l() + params.k()) * N;
        int length = HEADER_BYTES
                + BitPacking.packedLength(count, etaBits(params))
                + BitPacking.packedLength(params.k() * N, ParameterSet.D);
        if (sk.length != length) {
            throw new IllegalArgumentException(
                    "it has " + sk.length + " bytes, and an expanded " + params + " key has " + length);
        }
        try (WipeScope scratch = new WipeScope()) {
            byte[] packed = scratch.add(Arrays.copyOfRange(sk, HEADER_BYTES, sk.length));
            int[] s = scratch.add(BitPacking.unpack(packed, count, etaBits(params)));
            if (Arrays.stream(s).map(value -> 2 * params.eta() - value).reduce(0, (a, b) -> a | b) < 0) {
                throw new IllegalArgumentException("a coefficient of s1 or s2 is out of range");
            }
            Arrays.setAll(s, i -> Field.subtract(params.eta(), s[i]));
            WholeKey key = of(
                    params,
                    Arrays.copyOf(sk, 32),
                    Arrays.copyOfRange(sk, 32, 64),
                    PolyVector.wrap(Arrays.copyOf(s, params.l() * N)),
                    PolyVector.wrap(Arrays.copyOfRange(s, params.l() * N, count)));
            byte[] expected = scratch.add(key.encode());
            if (!org.bouncycastle.util.Arrays.constantTimeAreEqual(expected, sk)) {
                key.wipe();
                throw new IllegalArgumentException(
                        Arrays.equals(expected, 64, HEADER_BYTES, sk, 64, HEADER_BYTES)
                                ? "its t0 does not match its s1 and s2"
                                : "its tr is not the hash of the public key that its s1 and s2 give");
            }
            return key;
        }
    }

    /** skEncode: Algorithm 24. The caller wipes the result. */
    public byte[] encode() {
        ParameterSet params = publicKey.params();
        try (WipeScope scratch = new WipeScope()) {
            return concatenate(new byte[][] {
                Arrays.copyOf(publicKey.encode(), 32),
                k,
                Shake.h(publicKey.encode()).squeeze(64),
                pack(s1, params.eta(), etaBits(params), scratch),
                pack(s2, params.eta(), etaBits(params), scratch),
                pack(publicKey.t0(), 1 << (ParameterSet.D - 1), ParameterSet.D, scratch)
            });
        }
    }

    @Override
    public void wipe() {
        Arrays.fill(k, (byte) 0);
        Arrays.fill(s1.coefficients(), 0);
        Arrays.fill(s2.coefficients(), 0);
    }

    @Override
    public String toString() {
        return "a whole " + publicKey.params() + " key";
    }

    private static WholeKey of(ParameterSet params, byte[] rho, byte[] k, PolyVector s1, PolyVector s2) {
        // With t, A·s1 gives s2.
        PolyVector as1 = Matrix.expand(params, rho).times(s1);
        PolyVector t = as1.plus(s2);
        as1.wipe();
        return new WholeKey(new FullPublicKey(params, rho, t), k, s1, s2);
    }

    /** Algorithms 33, 31 and 15. The branch shows only which candidates are thrown away. */
    private static PolyVector expandS(ParameterSet params, byte[] seed, int first, int count) {
        int values = 2 * params.eta() + 1;
        int[] s = new int[count * N];
        try (WipeScope scratch = new WipeScope()) {
            for (int r = 0; r < count; r++) {
                Shake stream = scratch.add(Shake.h(seed, new byte[] {(byte) (first + r), 0}));
                for (int j = 0; j < N; ) {
                    for (int nibble : scratch.add(BitPacking.unpack(scratch.add(stream.squeeze(N / 2)), N, 4))) {
                        if (j < N && nibble < 16 / values * values) {
                            s[r * N + j++] = Field.subtract(
                                    params.eta(), nibble - ((nibble * (1024 / values + 1)) >> 10) * values);
                        }
                    }
                }
            }
        }
        return PolyVector.wrap(s);
    }

    private static byte[] pack(PolyVector v, int top, int width, WipeScope scratch) {
        return scratch.add(BitPacking.pack(
                scratch.add(v.map(x -> Field.subtract(top, x))).coefficients(), width));
    }

    private static int etaBits(ParameterSet params) {
        return BitPacking.bitLength(2 * params.eta());
    }
}
