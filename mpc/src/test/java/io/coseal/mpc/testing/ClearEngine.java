package io.coseal.mpc.testing;

import io.coseal.core.Field;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** An engine with one party and no secrets, to hold circuits against plain arithmetic. */
public class ClearEngine implements Engine {
    private final Random random;
    private final int summands;
    private long andGates;
    private OpeningObserver observer = OpeningObserver.NONE;

    /** @param summands how many parts each mask comes in */
    public ClearEngine(long seed, int summands) {
        this.random = new Random(seed);
        this.summands = summands;
    }

    public long andGates() {
        return andGates;
    }

    @Override
    public Shares constant(int[] values) {
        return Shares.ofPlanes(values.clone());
    }

    @Override
    public Bits constant(long[] words) {
        return Bits.ofPlanes(words.clone());
    }

    @Override
    public Shares randomShares(int count) {
        return Shares.ofPlanes(random.ints(count, 0, Field.Q).toArray());
    }

    @Override
    public Bits randomBits(int words) {
        return Bits.ofPlanes(random.longs(words).toArray());
    }

    @Override
    public Triples triples(int words) {
        andGates += 64L * words;
        Bits a = Bits.ofPlanes(WordArrays.filled(words, random.nextLong()));
        long[] b = WordArrays.filled(words, random.nextLong());
        return new Triples(a, Bits.ofPlanes(b), a.and(b));
    }

    @Override
    public FieldTriples products(int count) {
        Shares a = randomShares(count);
        Shares b = randomShares(count);
        return new FieldTriples(a, b, a.times(unload(b)));
    }

    @Override
    public Mask mask(int words) {
        List<int[]> parts =
                Stream.generate(() -> summand(64 * words)).limit(summands).toList();
        return new Mask(
                parts.stream().map(this::constant).reduce(Shares::plus).orElseThrow(),
                parts.stream()
                        .map(part -> new SharedGates(this).constant(part, Field.BITS))
                        .toList());
    }

    /** As a small majority set does: in as many parts as a mask. */
    @Override
    public List<SharedInts> summandsOf(Shares x) {
        if (summands == 1) {
            return Engine.super.summandsOf(x);
        }
        List<int[]> others =
                Stream.generate(() -> summand(x.count())).limit(summands - 1).toList();
        int[] first = unload(others.stream().map(this::constant).reduce(x, Shares::minus));
        return Stream.concat(Stream.of(first), others.stream())
                .map(part -> new SharedGates(this).constant(part, Field.BITS))
                .toList();
    }

    /** Tests override this to force masks onto boundaries. */
    protected int[] summand(int count) {
        return randomShares(count).planes()[0];
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        observer.opened(kind, shares.planes()[0]);
        return unload(shares);
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        observer.opened(kind, bits.planes()[0]);
        return bits.planes()[0].clone();
    }

    @Override
    public void observe(OpeningObserver next) {
        observer = next;
    }

    @Override
    public Shares load(int[] shamirShare) {
        return constant(shamirShare);
    }

    @Override
    public int[] unload(Shares shares) {
        return shares.planes()[0].clone();
    }

    @Override
    public void close() {}
}
