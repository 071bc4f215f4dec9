package io.coseal.core;

import static io.coseal.core.ParameterSet.N;
import static org.bouncycastle.util.Arrays.concatenate;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The pieces of {@code core} put together as FIPS 204's own signer. It holds a whole key, so it is test code. */
public record SingleSigner(FullPublicKey publicKey, byte[] k, PolyVector s1, PolyVector s2) {
    /** The reasons for which Algorithm 7 starts again. */
    public enum Rejection {
        Z,
        R0,
        HINT
    }

    /** Algorithm 6. */
    public static SingleSigner generate(ParameterSet params, byte[] seed) {
        Shake stream = Shake.h(seed, new byte[] {(byte) params.k(), (byte) params.l()});
        byte[] rho = stream.squeeze(32);
        byte[] rhoPrime = stream.squeeze(64);
        return of(
                params,
                rho,
                stream.squeeze(32),
                expandS(params, rhoPrime, 0, params.l()),
                expandS(params, rhoPrime, params.l(), params.k()));
    }

    /** Algorithm 25. */
    public static SingleSigner decode(ParameterSet params, byte[] sk) {
        int[] s = BitPacking.unpack(
                Arrays.copyOfRange(sk, 128, sk.length), (params.l() + params.k()) * N, etaBits(params));
        Arrays.setAll(s, i -> Field.subtract(params.eta(), s[i]));
        return of(
                params,
                Arrays.copyOf(sk, 32),
                Arrays.copyOfRange(sk, 32, 64),
                PolyVector.wrap(Arrays.copyOf(s, params.l() * N)),
                PolyVector.wrap(Arrays.copyOfRange(s, params.l() * N, s.length)));
    }

    private static SingleSigner of(ParameterSet params, byte[] rho, byte[] k, PolyVector s1, PolyVector s2) {
        PolyVector t = Matrix.expand(params, rho).times(s1).plus(s2);
        return new SingleSigner(new FullPublicKey(params, rho, t), k, s1, s2);
    }

    /** Algorithm 24. */
    public byte[] encode() {
        ParameterSet params = publicKey.params();
        PolyVector t0 = publicKey.t().map(Rounding::power2RoundLow);
        return concatenate(new byte[][] {
            Arrays.copyOf(publicKey.encode(), 32),
            k,
            tr(),
            pack(s1, params.eta(), etaBits(params)),
            pack(s2, params.eta(), etaBits(params)),
            pack(t0, 1 << 12, ParameterSet.D)
        });
    }

    /** μ for a message that is already formatted as M′. */
    public byte[] internalMu(byte[] formattedMessage) {
        return Shake.h(tr(), formattedMessage).squeeze(64);
    }

    public byte[] sign(byte[] mu, byte[] rnd) {
        return sign(mu, rnd, rejection -> {});
    }

    /** Algorithm 7. */
    public byte[] sign(byte[] mu, byte[] rnd, Consumer<Rejection> rejections) {
        ParameterSet params = publicKey.params();
        byte[] seed = Shake.h(k, rnd, mu).squeeze(64);
        for (int kappa = 0; ; kappa += params.l()) {
            PolyVector y = expandMask(params, seed, kappa);
            PolyVector w = publicKey.a().times(y);
            Challenge c = Challenge.of(params, mu, w.map(x -> Rounding.highBits(params, x)));
            PolyVector z = y.plus(s1.ntt().times(c));
            PolyVector r0 = w.minus(s2.ntt().times(c)).map(x -> Rounding.lowBits(params, x));
            if (z.infinityNorm() >= params.zBound()) {
                rejections.accept(Rejection.Z);
            } else if (r0.infinityNorm() >= params.r0Bound()) {
                rejections.accept(Rejection.R0);
            } else {
                Optional<byte[]> signature = publicKey.completeSignature(c, z);
                if (signature.isPresent()) {
                    return signature.get();
                }
                rejections.accept(Rejection.HINT);
            }
        }
    }

    private byte[] tr() {
        return Shake.h(publicKey.encode()).squeeze(64);
    }

    /** Algorithm 34. */
    private static PolyVector expandMask(ParameterSet params, byte[] seed, int kappa) {
        int width = params.maskBits();
        return PolyVector.wrap(IntStream.range(kappa, kappa + params.l())
                .flatMap(r -> Arrays.stream(BitPacking.unpack(stream(seed, r).squeeze(32 * width), N, width)))
                .map(x -> Field.subtract(params.gamma1(), x))
                .toArray());
    }

    /** Algorithms 33, 31 and 15. */
    private static PolyVector expandS(ParameterSet params, byte[] seed, int first, int count) {
        int values = 2 * params.eta() + 1;
        int[] s = new int[count * N];
        for (int r = 0; r < count; r++) {
            Shake stream = stream(seed, first + r);
            for (int j = 0; j < N; ) {
                for (int nibble : BitPacking.unpack(stream.squeeze(1), 2, 4)) {
                    if (j < N && nibble < 16 / values * values) {
                        s[r * N + j++] = Field.subtract(params.eta(), nibble % values);
                    }
                }
            }
        }
        return PolyVector.wrap(s);
    }

    private static Shake stream(byte[] seed, int counter) {
        return Shake.h(seed, new byte[] {(byte) counter, (byte) (counter >> 8)});
    }

    private static byte[] pack(PolyVector v, int top, int width) {
        return BitPacking.pack(v.map(x -> Field.subtract(top, x)).coefficients(), width);
    }

    private static int etaBits(ParameterSet params) {
        return BitPacking.bitLength(2 * params.eta());
    }
}
