package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Stock;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;

/**
 * The preprocessing for, and the single use of, a check that shared vectors are short. It takes seven
 * rounds, and yields one shared bit for each vector: nothing shows which coefficients failed, or how many.
 */
public final class NormCheck {
    /** Masked values that seed the zero test: over 700 uniform bits. */
    private static final int COIN_VALUES = 32;

    private final Comparand r;
    private final ZeroTest zeroTest;
    private final Triples triples;
    private boolean used;

    private NormCheck(Comparand r, ZeroTest zeroTest, Triples triples) {
        this.r = r;
        this.zeroTest = zeroTest;
        this.triples = triples;
    }

    public static NormCheck prepare(Gates gates, int vectors, int length) {
        int count = vectors * length;
        return new NormCheck(
                Comparand.prepare(gates, count),
                ZeroTest.prepare(gates, vectors),
                gates.engine().triples(2 * Comparand.GATES * count / Long.SIZE));
    }

    /**
     * @param x the vectors, end to end
     * @param bounds for each position in a vector, the bound that |x| must be below
     * @return one word for each vector: 1 if it is within all of its bounds, and otherwise 0
     */
    public Bits allBelow(Engine engine, Shares x, int[] bounds) {
        return allWithin(
                engine,
                x,
                Arrays.stream(bounds).map(bound -> Field.subtract(1, bound)).toArray(),
                Arrays.stream(bounds).map(bound -> bound - 1).toArray());
    }

    /** The same for any intervals mod q, which include their ends. */
    public Bits allWithin(Engine engine, Shares x, int[] lowest, int[] highest) {
        if (used) {
            throw new IllegalStateException("a mask must not be used twice");
        }
        used = true;
        Gates gates = new Gates(engine, Stock.of(triples));
        int[] masked = engine.open(Opening.MASKED, x.plus(r.value()));

        // x is within exactly when r lies in the cyclic interval (masked − highest − 1, masked − lowest].
        int[] top = new int[masked.length];
        int[] bottom = new int[masked.length];
        long[] doesNotWrap = new long[masked.length / Long.SIZE];
        for (int i = 0; i < masked.length; i++) {
            top[i] = Field.subtract(masked[i], lowest[i % lowest.length]);
            bottom[i] = Field.subtract(masked[i], highest[i % lowest.length] + 1);
            doesNotWrap[i >> 6] |= (long) ((bottom[i] - top[i]) >>> 31) << i;
        }
        List<Bits> above = r.greaterThan(gates, List.of(top, bottom));
        Bits outside = above.get(0).xor(above.get(1)).xor(engine.constant(doesNotWrap));

        // The masked values are uniform whatever x is, and nobody knew them before: they are a coin.
        Binding coin = Binding.of("zero test").with(Packing.bytes(Arrays.copyOf(masked, COIN_VALUES)));
        Bits verdicts = zeroTest.allZero(gates, outside, new Generator(coin));
        wipe();
        return verdicts;
    }

    /** The check for one of that many equal groups of the vectors. */
    public NormCheck part(int index, int parts) {
        return new NormCheck(
                r.part(index, parts), zeroTest.part(index, parts), triples.map(bits -> bits.part(index, parts)));
    }

    public void wipe() {
        used = true;
        r.wipe();
        zeroTest.wipe();
        triples.wipe();
    }
}
