package io.coseal.mpc.circuit;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Bits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** SHAKE256 on several shared messages of one length, side by side. Messages and outputs lie end to end. */
public final class ShakeCircuit implements Wipeable {
    /** 136 bytes. */
    private static final int RATE_WORDS = 17;

    private static final long DOMAIN_AND_FIRST_PAD_BIT = 0x1f;

    private final BooleanGates gates;
    private final int messages;
    private Bits state;
    private int squeezed;

    /** @param bytes in each message, which takes up whole words, and is zero past its end */
    public ShakeCircuit(BooleanGates gates, Bits input, int bytes) {
        this.gates = gates;
        messages = input.words() / ((bytes + Long.BYTES - 1) / Long.BYTES);
        int blocks = bytes / (RATE_WORDS * Long.BYTES) + 1;
        long[] padding = new long[blocks * RATE_WORDS * messages];
        for (int message = 0; message < messages; message++) {
            padding[bytes / Long.BYTES * messages + message] =
                    DOMAIN_AND_FIRST_PAD_BIT << (Byte.SIZE * (bytes % Long.BYTES));
            padding[padding.length - messages + message] ^= Long.MIN_VALUE;
        }
        Bits padded = widened(BitRearrangement.transpose(input, messages), padding.length)
                .xor(gates.constant(padding));
        state = gates.constant(new long[KeccakCircuit.LANES * messages]);
        for (Bits block : padded.split(blocks)) {
            state = KeccakCircuit.permute(gates, state.xor(widened(block, state.words())));
        }
        padded.wipe();
    }

    /** The next words of each message's output. */
    public Bits squeeze(int words) {
        List<Bits> parts = new ArrayList<>();
        for (int missing = words; missing > 0; ) {
            if (squeezed == RATE_WORDS) {
                state = KeccakCircuit.permute(gates, state);
                squeezed = 0;
            }
            int taken = Math.min(missing, RATE_WORDS - squeezed);
            parts.add(state.slice(squeezed * messages, taken * messages));
            squeezed += taken;
            missing -= taken;
        }
        return BitRearrangement.transpose(Bits.concat(parts), words);
    }

    /** For one use: gives that many words of each output, and wipes the state. */
    public Bits finish(int words) {
        Bits output = squeeze(words);
        wipe();
        return output;
    }

    @Override
    public void wipe() {
        state.wipe();
    }

    /** The messages seed ‖ i, for two-byte counters i, as ExpandS and ExpandMask hash them. */
    public static ShakeCircuit ofCounters(BooleanGates gates, Bits seed, Bits counters) {
        List<Bits> parts = counters.split(counters.words()).stream()
                .flatMap(counter -> Stream.of(seed, counter))
                .toList();
        return new ShakeCircuit(gates, Bits.concat(parts), seed.words() * Long.BYTES + 2);
    }

    /** One to a word. */
    public static long[] counters(int first, int count) {
        return LongStream.range(first, (long) first + count)
                .map(i -> i & 0xffff)
                .toArray();
    }

    private static Bits widened(Bits bits, int words) {
        return bits.map(plane -> Arrays.copyOf(plane, words));
    }
}
