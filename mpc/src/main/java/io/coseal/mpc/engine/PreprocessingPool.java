package io.coseal.mpc.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands out preprocessing in order, never the same word twice, and asks for more when it runs out. */
public final class PreprocessingPool<T extends PreprocessingPool.Item<T>> {
    /** A vector of some kind of preprocessing, 64 pieces to a word. */
    public interface Item<T> {
        int words();

        T slice(int firstWord, int words);

        T followedBy(List<T> others);

        void wipe();
    }

    private final Supplier<T> supplier;
    private @Nullable T current;
    private int used;

    public PreprocessingPool(Supplier<T> supplier) {
        this.supplier = supplier;
    }

    /** A pool of just these, for rounds that must not stop for preprocessing. */
    public static <T extends Item<T>> PreprocessingPool<T> of(T reserved) {
        PreprocessingPool<T> pool = new PreprocessingPool<>(() -> {
            throw new IllegalStateException("too little was reserved");
        });
        pool.current = reserved;
        return pool;
    }

    public T take(int words) {
        List<T> parts = new ArrayList<>();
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
        return parts.size() == 1 ? parts.get(0) : parts.get(0).followedBy(parts.subList(1, parts.size()));
    }

    public void wipe() {
        if (current != null) {
            current.wipe();
            current = null;
        }
    }
}
