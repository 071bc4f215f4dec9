package io.coseal.mpc.engine;

import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;

/** Random shared values a and b mod q, and c = a·b. Each serves one multiplication, once. */
public record FieldTriples(Shares a, Shares b, Shares c) {
    /** Beaver's product of x and y, value by value, in one round. It wipes these. */
    public Shares multiply(Engine engine, Shares x, Shares y) {
        int[] masked = engine.open(Opening.MASKED, Shares.concat(List.of(x.minus(a), y.minus(b))));
        int[] d = Arrays.copyOf(masked, x.count());
        int[] e = Arrays.copyOfRange(masked, x.count(), masked.length);
        Shares product = c.plus(b.plus(engine.constant(e)).times(d)).plus(a.times(e));
        wipe();
        return product;
    }

    public FieldTriples part(int index, int parts) {
        return new FieldTriples(a.part(index, parts), b.part(index, parts), c.part(index, parts));
    }

    public void wipe() {
        List.of(a, b, c).forEach(Shares::wipe);
    }
}
