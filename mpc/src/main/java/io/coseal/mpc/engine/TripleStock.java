package io.coseal.mpc.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands out triples in order, never the same one twice, and asks for more when it runs out. */
public final class TripleStock {
    private final Supplier<Triples> supplier;
    private @Nullable Triples current;
    private int used;

    public TripleStock(Supplier<Triples> supplier) {
        this.supplier = supplier;
    }

    /** A stock of just these, for rounds that must not stop for preprocessing. */
    public static TripleStock of(Triples reserved) {
        TripleStock stock = new TripleStock(() -> {
            throw new IllegalStateException("too few triples were reserved");
        });
        stock.current = reserved;
        return stock;
    }

    public Triples take(int words) {
        List<Triples> parts = new ArrayList<>();
        for (int missing = words; missing > 0; ) {
            if (current == null || used == current.words()) {
                wipe();
                current = supplier.get();
                used = 0;
            }
            int taken = Math.min(missing, current.words() - used);
            parts.add(current.slice(used, taken));
            used += taken;
            missing -= taken;
        }
        return parts.size() == 1 ? parts.get(0) : Triples.concat(parts);
    }

    public void wipe() {
        if (current != null) {
            current.wipe();
            current = null;
        }
    }
}
