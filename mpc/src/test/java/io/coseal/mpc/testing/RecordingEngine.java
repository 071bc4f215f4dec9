package io.coseal.mpc.testing;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.ForwardingEngine;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;

/** Writes down everything that is opened, by a protocol or by the engine for itself. */
public final class RecordingEngine extends ForwardingEngine {
    /** One of the arrays is empty. */
    public record Opened(Opening kind, long[] words, int[] residues) {
        public boolean bits() {
            return words.length > 0;
        }

        /** Bits come as 0 and 1. */
        public int[] values() {
            return bits() ? WordArrays.unslice(new long[][] {words}) : residues;
        }
    }

    private final List<Opened> transcript = new ArrayList<>();

    public RecordingEngine(Engine engine) {
        super(engine);
        engine.observe(new OpeningObserver() {
            @Override
            public void opened(Opening kind, int[] values) {
                transcript.add(new Opened(kind, new long[0], values.clone()));
            }

            @Override
            public void opened(Opening kind, long[] words) {
                transcript.add(new Opened(kind, words.clone(), new int[0]));
            }
        });
    }

    public List<Opened> transcript() {
        return transcript;
    }

    public List<Opened> only(Opening kind) {
        return transcript.stream().filter(opened -> opened.kind() == kind).toList();
    }
}
