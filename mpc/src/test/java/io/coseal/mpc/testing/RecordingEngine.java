package io.coseal.mpc.testing;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.ForwardingEngine;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;

/** Writes down everything that a protocol opens. Bits are recorded as 0 and 1. */
public final class RecordingEngine extends ForwardingEngine {
    public record Opened(Opening kind, boolean bits, int[] values) {}

    private final List<Opened> transcript = new ArrayList<>();

    public RecordingEngine(Engine engine) {
        super(engine);
    }

    public List<Opened> transcript() {
        return transcript;
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        int[] values = super.open(kind, shares);
        transcript.add(new Opened(kind, false, values.clone()));
        return values;
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        long[] words = super.open(kind, bits);
        transcript.add(new Opened(kind, true, Lanes.unslice(new long[][] {words})));
        return words;
    }
}
