package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A vector r that is uniform mod q, shared in both domains.
 *
 * @param value r, mod q
 * @param summands integers below q whose sum mod q is r. They are left unsummed, so that a circuit
 *     can add them and its own operand in one pass.
 */
public record Mask(Shares value, List<SharedInts> summands) implements PreprocessingPool.Item<Mask> {
    /** Spends this mask on {@link Engine#summandsOf}: x is r plus the x − r that is opened. */
    public List<SharedInts> summandsOf(Engine engine, Shares x) {
        long[][] masked = WordArrays.slice(engine.open(Opening.MASKED, x.minus(value)), Field.BITS);
        SharedInts opened =
                new SharedInts(Arrays.stream(masked).map(engine::constant).toList());
        return Stream.concat(summands.stream(), Stream.of(opened)).toList();
    }

    @Override
    public int words() {
        return value.count() / Long.SIZE;
    }

    @Override
    public Mask slice(int firstWord, int words) {
        return new Mask(
                value.slice(firstWord * Long.SIZE, words * Long.SIZE),
                summands.stream()
                        .map(summand -> summand.map(bits -> bits.slice(firstWord, words)))
                        .toList());
    }

    @Override
    public Mask followedBy(List<Mask> others) {
        List<Mask> parts = Stream.concat(Stream.of(this), others.stream()).toList();
        return new Mask(
                Shares.concat(parts.stream().map(Mask::value).toList()),
                IntStream.range(0, summands.size())
                        .mapToObj(i -> SharedInts.concat(
                                parts.stream().map(part -> part.summands.get(i)).toList()))
                        .toList());
    }

    @Override
    public void wipe() {
        value.wipe();
        summands.forEach(SharedInts::wipe);
    }
}
