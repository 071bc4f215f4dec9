package io.coseal.core;

import static io.coseal.core.ParameterSet.N;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The pieces of {@code core} put together as FIPS 204's own signer. It signs with a whole key, so it is test code. */
public record SingleSigner(WholeKey key) {
    /** The reasons for which Algorithm 7 starts again. */
    public enum Rejection {
        Z,
        R0,
        HINT
    }

    public static SingleSigner generate(ParameterSet params, byte[] seed) {
        return new SingleSigner(WholeKey.fromSeed(params, seed));
    }

    public FullPublicKey publicKey() {
        return key.publicKey();
    }

    public byte[] encode() {
        return key.encode();
    }

    public byte[] sign(byte[] mu, byte[] rnd) {
        return sign(mu, rnd, rejection -> {});
    }

    /** Algorithm 7. */
    public byte[] sign(byte[] mu, byte[] rnd, Consumer<Rejection> rejections) {
        ParameterSet params = publicKey().params();
        byte[] seed = Shake.h(key.k(), rnd, mu).squeeze(64);
        for (int kappa = 0; ; kappa += params.l()) {
            PolyVector y = expandMask(params, seed, kappa);
            PolyVector w = publicKey().a().times(y);
            Challenge c = Challenge.of(params, mu, w.map(x -> Rounding.highBits(params, x)));
            PolyVector z = y.plus(key.s1().ntt().times(c));
            PolyVector r0 = w.minus(key.s2().ntt().times(c)).map(x -> Rounding.lowBits(params, x));
            if (z.infinityNorm() >= params.zBound()) {
                rejections.accept(Rejection.Z);
            } else if (r0.infinityNorm() >= params.r0Bound()) {
                rejections.accept(Rejection.R0);
            } else {
                Optional<byte[]> signature = publicKey().completeSignature(c, z);
                if (signature.isPresent()) {
                    return signature.get();
                }
                rejections.accept(Rejection.HINT);
            }
        }
    }

    /** Algorithm 34. */
    private static PolyVector expandMask(ParameterSet params, byte[] seed, int kappa) {
        int width = params.maskBits();
        return PolyVector.wrap(IntStream.range(kappa, kappa + params.l())
                .flatMap(r -> Arrays.stream(BitPacking.unpack(
                        Shake.h(seed, new byte[] {(byte) r, (byte) (r >> 8)}).squeeze(32 * width), N, width)))
                .map(x -> Field.subtract(params.gamma1(), x))
                .toArray());
    }
}
