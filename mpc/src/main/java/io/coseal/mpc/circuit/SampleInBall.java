package io.coseal.mpc.circuit;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.WordArrays;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * FIPS 204's Algorithm 29 on shared hashes, side by side, with nothing opened. After SHAKE256 it takes 52
 * rounds to find the bytes that are accepted, and one for each step of the shuffle. Counts and positions
 * are one-hot: a word with just that lane set.
 */
public final class SampleInBall {
    /** The signs, and then blocks of eight bytes. FIPS 204, Appendix C allows a limit of 221 bytes or more. */
    static final int STREAM_WORDS = 28;

    private static final int BLOCKS = STREAM_WORDS - 1;

    private static final int LANE_BITS = 6;
    private static final int QUARTERS = ParameterSet.N / Long.SIZE;

    /**
     * @param nonzero four words for each polynomial, as has {@code negative}
     * @param ranOut one word for each: 1 if there were too few bytes, so that the polynomial is wrong
     */
    public record Result(Bits nonzero, Bits negative, Bits ranOut) {}

    private final BooleanGates gates;
    private final int tau;
    private final int count;

    private SampleInBall(BooleanGates gates, int tau, int count) {
        this.gates = gates;
        this.tau = tau;
        this.count = count;
    }

    /** @param hashes each c̃, end to end */
    public static Result run(BooleanGates gates, ParameterSet params, Bits hashes) {
        return fromStreams(
                gates,
                params.tau(),
                new ShakeCircuit(gates, hashes, params.commitmentHashBytes()).finish(STREAM_WORDS));
    }

    static Result fromStreams(BooleanGates gates, int tau, Bits streams) {
        return new SampleInBall(gates, tau, streams.words() / STREAM_WORDS).sample(streams);
    }

    private Result sample(Bits streams) {
        Bits byWord = BitRearrangement.transpose(streams, count);
        Bits signs = byWord.slice(0, count);
        Bits blocks = byWord.slice(count, BLOCKS * count);
        // Each byte has a word to itself: byte 0 of all blocks, then byte 1, and so on.
        List<Bits> bytes = each(
                Byte.SIZE,
                bit -> Bits.concat(each(
                        Long.BYTES, place -> BitRearrangement.spread(blocks, Byte.SIZE * place + bit))));
        List<Bits> fits = fitsStep(bytes).split(Long.BYTES);

        List<Bits> taken = new ArrayList<>();
        Bits step = stepsAtBlockStarts(fits);
        for (Bits fit : fits) {
            Bits moving = gates.and(step, fit);
            taken.add(moving);
            step = step.xor(moving).xor(BitRearrangement.shiftUp(moving, 1));
        }
        Bits ranOut = gates.not(BitRearrangement.shiftDown(step.part(BLOCKS - 1, BLOCKS), tau))
                .and(WordArrays.filled(count, 1));

        // Lane m of these is the byte j of step m.
        List<Bits> positions = gates.and(bytes, Collections.nCopies(Byte.SIZE, Bits.concat(taken))).stream()
                .map(bit -> BitRearrangement.fold(bit, BLOCKS * Long.BYTES))
                .toList();
        return shuffle(positions, signs, ranOut);
    }

    /** Lane m says whether step m, where i = 256 − τ + m, would accept the byte. No step follows the last. */
    private Bits fitsStep(List<Bits> bytes) {
        // As τ ≤ 64, only a byte 192 + v can be too large.
        List<Bits> factors = new ArrayList<>(laneMatches(bytes));
        factors.addAll(bytes.subList(LANE_BITS, Byte.SIZE));
        Bits tooLarge = BitRearrangement.eachWord(gates.all(factors), SampleInBall::lanesBelow);
        return BitRearrangement.shiftDown(gates.not(tooLarge), Long.SIZE - tau);
    }

    /** Runs each block from every step at once, so that the blocks can then be chained in a round each. */
    private Bits stepsAtBlockStarts(List<Bits> fits) {
        // Lane m of entry d: starting from step m, exactly d bytes have been accepted.
        List<Bits> advance = List.of(gates.not(fits.get(0)), fits.get(0));
        for (Bits fit : fits.subList(1, fits.size())) {
            List<Bits> moving = gates.and(advance, each(advance.size(), d -> BitRearrangement.shiftDown(fit, d)));
            List<Bits> next = new ArrayList<>(advance);
            next.add(fit.zeros());
            for (int d = 0; d < moving.size(); d++) {
                next.set(d, next.get(d).xor(moving.get(d)));
                next.set(d + 1, next.get(d + 1).xor(moving.get(d)));
            }
            advance = next;
        }
        List<Bits> starts = new ArrayList<>(List.of(gates.constant(WordArrays.filled(count, 1))));
        for (int block = 0; block < BLOCKS - 1; block++) {
            int current = block;
            List<Bits> ways = gates.and(
                    advance.stream().map(entry -> entry.part(current, BLOCKS)).toList(),
                    Collections.nCopies(advance.size(), starts.get(block)));
            starts.add(each(ways.size(), d -> BitRearrangement.shiftUp(ways.get(d), d)).stream()
                    .reduce(Bits::xor)
                    .orElseThrow());
        }
        return Bits.concat(starts);
    }

    /** Lines 11 and 12 for each step: c_i ← c_j, and c_j ← ±1. */
    private Result shuffle(List<Bits> positions, Bits signs, Bits ranOut) {
        List<Bits> j = positions.stream().map(this::byStep).toList();
        List<Bits> quarters = List.of(gates.all(laneMatches(j)));
        for (Bits bit : j.subList(LANE_BITS, Byte.SIZE)) {
            List<Bits> whole = quarters;
            List<Bits> upper = gates.and(whole, Collections.nCopies(whole.size(), bit));
            quarters = Stream.concat(each(whole.size(), q -> whole.get(q).xor(upper.get(q))).stream(), upper.stream())
                    .toList();
        }
        List<Bits> signed = gates.and(quarters, Collections.nCopies(QUARTERS, byStep(signs)));

        // Both halves of c, nonzero and then negative, are moved alike.
        Bits c = gates.constant(new long[2 * QUARTERS * count]);
        for (int m = 0; m < tau; m++) {
            Bits place = ofStep(quarters, m);
            Bits old = gates.and(c, place.repeated(2));
            int i = ParameterSet.N - tau + m;
            c = c.xor(old)
                    .xor(old.map(plane -> gatheredAt(plane, i)))
                    .xor(Bits.concat(List.of(place, ofStep(signed, m))));
        }
        return new Result(
                BitRearrangement.transpose(c.part(0, 2), QUARTERS),
                BitRearrangement.transpose(c.part(1, 2), QUARTERS),
                ranOut);
    }

    /** Moves the one bit that each half of each polynomial may have to coefficient i. */
    private long[] gatheredAt(long[] plane, int i) {
        long[] result = new long[plane.length];
        for (int word = 0; word < plane.length; word++) {
            int target = word / (QUARTERS * count) * QUARTERS * count + i / Long.SIZE * count + word % count;
            result[target] ^= (Long.bitCount(plane[word]) & 1L) << i;
        }
        return result;
    }

    /** Factors whose product has lane v set where the low six bits are v. */
    private List<Bits> laneMatches(List<Bits> bits) {
        return each(
                LANE_BITS,
                bit -> bits.get(bit)
                        .xor(gates.constant(WordArrays.filled(
                                bits.get(bit).words(), Long.divideUnsigned(-1L, (1L << (1 << bit)) + 1)))));
    }

    private Bits byStep(Bits lanes) {
        return Bits.concat(each(tau, m -> BitRearrangement.spread(lanes, m)));
    }

    private Bits ofStep(List<Bits> quarters, int m) {
        return Bits.concat(
                quarters.stream().map(quarter -> quarter.part(m, tau)).toList());
    }

    /** Each lane becomes the XOR of those above it. */
    private static long lanesBelow(long word) {
        long result = word >>> 1;
        for (int distance = 1; distance < Long.SIZE; distance *= 2) {
            result ^= result >>> distance;
        }
        return result;
    }

    private static List<Bits> each(int count, IntFunction<Bits> item) {
        return IntStream.range(0, count).mapToObj(item).toList();
    }
}
