package io.coseal.mpc.circuit;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;

/**
 * The preprocessing for, and the single use of, a check that shared vectors are short. It takes seven
 * rounds, and yields one shared bit for each vector: nothing shows which coefficients failed, or how many.
 */
public final class NormCheck {

    private final RangeCheck range;
    private final ZeroTest zeroTest;
    private final Triples triples;
    private boolean used;

    private NormCheck(RangeCheck range, ZeroTest zeroTest, Triples triples) {
        this.range = range;
        this.zeroTest = zeroTest;
        this.triples = triples;
    }

    public static NormCheck prepare(SharedGates gates, int vectors, int length) {
        int count = vectors * length;
        return new NormCheck(
                RangeCheck.prepare(gates, count),
                ZeroTest.prepare(gates, vectors),
                gates.engine().triples(2 * ComparisonMask.GATES * count / Long.SIZE));
    }

    /**
     * @param x the vectors, end to end
     * @param bounds for each position in a vector, the bound that |x| must be below
     * @return one word for each vector: 1 if it is within all of its bounds, and otherwise 0
     */
    public Bits allBelow(Engine engine, Shares x, int[] bounds) {

        if (used) {
            throw new IllegalStateException("a mask must not be used twice");
        }
        used = true;
        SharedGates gates = new SharedGates(engine, PreprocessingPool.of(triples));
        int[] masked = engine.open(Opening.MASKED, range.masked(x));
        int[] lowest =
                Arrays.stream(bounds).map(bound -> Field.subtract(1, bound)).toArray();
        int[] highest = Arrays.stream(bounds).map(bound -> bound - 1).toArray();
        Bits outside = RangeCheck.outside(gates, range.operands(gates, masked, lowest, highest));

        Bits verdicts = zeroTest.allZero(gates, outside, ZeroTest.coinFrom(masked));
        wipe();
        return verdicts;
    }

    public void wipe() {
        used = true;
        range.wipe();
        zeroTest.wipe();
        triples.wipe();
    }
}
