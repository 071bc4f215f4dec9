package io.coseal.mpc.engine;

import io.coseal.mpc.link.Opening;

/** Sees what an engine opens, and never a share. It must neither keep nor change the arrays. */
public interface OpeningObserver {
    OpeningObserver NONE = new OpeningObserver() {};

    default void opened(Opening kind, int[] values) {}

    default void opened(Opening kind, long[] words) {}
}
