package io.coseal.mpc.circuit;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.SharedInts;
import java.util.List;
import java.util.stream.Stream;

/**
 * The Boolean parts of a strict attempt, in their order. Between them lies the arithmetic mod q. Line numbers are
 * those of FIPS 204's Algorithm 7.
 */
public enum StrictStage {
    /** From K ‖ rnd ‖ μ and the counters, to γ1 − y as ExpandMask packs it. Lines 7 and 11. */
    NONCE {
        @Override
        public List<Integer> inputWords(BatchShape shape) {
            return List.of(2 * HASH_WORDS, shape.attempts() * shape.params().l());
        }

        @Override
        public List<Integer> outputWords(BatchShape shape) {
            return List.of(
                    shape.params().maskBits() * shape.words(shape.params().l()));
        }

        @Override
        public List<Bits> apply(BooleanGates gates, BatchShape shape, List<Bits> inputs) {
            int width = shape.params().maskBits();
            Bits seed = new ShakeCircuit(gates, inputs.get(0), inputs.get(0).words() * Long.BYTES).finish(HASH_WORDS);
            Bits stream =
                    ShakeCircuit.ofCounters(gates, seed, inputs.get(1)).finish(ParameterSet.N * width / Long.SIZE);
            seed.wipe();
            return List.of(stream);
        }
    },

    /**
     * From μ and the {@link RemainderToBits} of w, to the low bit of w1, each c̃, where c is not zero and where it is
     * negative, and whether SampleInBall ran out of bytes. Lines 13 to 16.
     */
    CHALLENGE {
        @Override
        public List<Integer> inputWords(BatchShape shape) {
            return List.of(
                    HASH_WORDS,
                    RemainderToBits.operandWords(
                            shape.count(shape.params().k()), shape.params().delta()));
        }

        @Override
        public List<Integer> outputWords(BatchShape shape) {
            return List.of(
                    shape.words(shape.params().k()),
                    shape.attempts() * shape.params().commitmentHashBytes() / Long.BYTES,
                    shape.words(2),
                    shape.attempts());
        }

        @Override
        public List<Bits> apply(BooleanGates gates, BatchShape shape, List<Bits> inputs) {
            ParameterSet params = shape.params();
            SharedInts w1 = RemainderToBits.of(gates, inputs.get(1), params.delta());
            Bits committed = Bits.concat(BitRearrangement.pack(w1).split(shape.attempts()).stream()
                    .flatMap(encoded -> Stream.of(inputs.get(0), encoded))
                    .toList());
            Bits hashes = new ShakeCircuit(gates, committed, committed.words() / shape.attempts() * Long.BYTES)
                    .finish(params.commitmentHashBytes() / Long.BYTES);
            committed.wipe();
            w1.range(1, w1.width()).wipe();
            SampleInBall.Result ball = SampleInBall.run(gates, params, hashes);
            return List.of(w1.bit(0), hashes, Bits.concat(List.of(ball.nonzero(), ball.negative())), ball.ranOut());
        }
    },

    /**
     * From a {@link RangeCheck}, the {@link RemainderToBits} of w − c·s2 + c·t0 and the low bit of w1, to a word for each
     * attempt: 1 if it passed all four checks. Lines 23 to 28.
     */
    VERDICT {
        @Override
        public List<Integer> inputWords(BatchShape shape) {
            int k = shape.params().k();
            return List.of(
                    RangeCheck.operandWords(shape.attempts() * shape.checkedLength()),
                    RemainderToBits.operandWords(shape.count(k), 2),
                    shape.words(k));
        }

        @Override
        public List<Integer> outputWords(BatchShape shape) {
            return List.of(shape.attempts());
        }

        @Override
        public List<Bits> apply(BooleanGates gates, BatchShape shape, List<Bits> inputs) {
            Bits allShort = HammingWeight.isZero(gates, RangeCheck.outside(gates, inputs.get(0)), shape.attempts());
            // If all is short, HighBits(w − c·s2) = w1, and c·t0 moves it by at most one: its low bit tells.
            Bits hint = RemainderToBits.of(gates, inputs.get(1), 2).bit(0).xor(inputs.get(2));
            Bits passed = gates.and(
                    allShort,
                    HammingWeight.atMost(
                            gates, hint, shape.attempts(), shape.params().omega()));
            hint.wipe();
            return List.of(passed);
        }
    };

    /** Of μ, and of ρ″. */
    private static final int HASH_WORDS = 8;

    public abstract List<Integer> inputWords(BatchShape shape);

    public abstract List<Integer> outputWords(BatchShape shape);

    public abstract List<Bits> apply(BooleanGates gates, BatchShape shape, List<Bits> inputs);
}
