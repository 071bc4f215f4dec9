package io.coseal.mpc.protocol;

import static io.coseal.core.ParameterSet.N;

import io.coseal.core.Field;
import io.coseal.core.Matrix;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.BitRearrangement;
import io.coseal.mpc.circuit.Decompose;
import io.coseal.mpc.circuit.ShakeCircuit;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.circuit.StrictStage;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The body of Sign_internal's loop (FIPS 204, Algorithm 7), on shares: SHIELD, §4.2. It opens only masked
 * values. Each vector holds a batch's attempts end to end.
 */
final class StrictAttempts {
    /**
     * @param hashes each c̃
     * @param verdicts one word for each attempt: {@link #PASSED} if all four checks passed, plus {@link #RAN_OUT}
     */
    record Result(Bits hashes, Shares z, Bits verdicts) {
        void wipe() {
            hashes.wipe();
            z.wipe();
        }
    }

    static final long PASSED = 1;

    /** SampleInBall had too few bytes, which all but never happens. */
    static final long RAN_OUT = 2;

    private final Matrix a;
    private final ParameterSet params;
    private final Shares sHat;
    private final int[] t0Hat;
    private final int[] lowest;
    private final int[] highest;

    StrictAttempts(SharedKey key) {
        a = key.publicKey().a();
        params = key.params();
        Shares s = key.s();
        sHat = s.ntt();
        s.wipe();
        t0Hat = key.publicKey().t0().ntt().values();
        lowest = Residues.filled(new BatchShape(params, 1).checkedLength(), Field.Q - (params.gamma2() - 1));
        highest = Residues.filled(lowest.length, params.gamma2() - 1);
        int zLength = params.l() * N;
        Arrays.fill(lowest, 0, zLength, Field.Q - (params.zBound() - 1));
        Arrays.fill(highest, 0, zLength, params.zBound() - 1);
        // Decompose.scaled(r) = δ·(γ2 − r0) + r1, so a bound on r0 is an interval, whatever r1 is.
        Arrays.fill(lowest, zLength, sHat.count(), params.delta() * (params.beta() + 1));
        Arrays.fill(highest, zLength, sHat.count(), params.delta() * (2 * params.gamma2() - params.beta()) - 1);
    }

    /**
     * @param secrets K, and then rnd
     * @param first how many attempts at this signature came before
     */
    Result run(SharedGates gates, StageEvaluator stages, StrictBatch batch, Bits secrets, byte[] mu, int first) {
        Engine engine = gates.engine();
        int attempts = batch.attempts();
        Bits muBits = engine.constant(Packing.words(mu));

        // Lines 7, 11 and 12.
        Bits keyed = Bits.concat(List.of(secrets, muBits));
        Bits counters = engine.constant(ShakeCircuit.counters(first * params.l(), attempts * params.l()));
        Bits stream = stages.run(StrictStage.NONCE, List.of(keyed, counters)).get(0);
        Shares y = engine.constant(Residues.filled(attempts * params.l() * N, params.gamma1()))
                .minus(batch.nonce().toField(gates, BitRearrangement.unpack(stream, params.maskBits())));
        Shares w = each(attempts, i -> y.part(i, attempts).multipliedBy(a));

        // Lines 13 to 17.
        int[] maskedW = engine.open(Opening.MASKED, batch.commitment().masked(Decompose.scaled(engine, params, w)));
        List<Bits> challenge = stages.run(
                StrictStage.CHALLENGE, List.of(muBits, batch.commitment().operands(gates, maskedW)));
        Bits lowW1 = challenge.get(0);
        Shares halves = batch.challenge().toField(gates, SharedInts.of(challenge.get(2), 1));
        Shares cHat = halves.part(0, 2).minus(halves.part(1, 2).times(2)).ntt();

        // Lines 18 to 21, and 25.
        Shares repeated = each(attempts, i -> cHat.part(i, attempts).repeated(params.l() + params.k()));
        Shares cs = batch.products()
                .multiply(engine, repeated, sHat.repeated(attempts))
                .inverseNtt();
        Shares z = y.plus(each(attempts, i -> cs.part(i, attempts).slice(0, params.l() * N)));
        Shares r = w.minus(each(attempts, i -> cs.part(i, attempts).slice(params.l() * N, params.k() * N)));
        Shares ct0 = each(
                        attempts,
                        i -> cHat.part(i, attempts).repeated(params.k()).times(t0Hat))
                .inverseNtt();

        // Lines 23 to 28.
        Shares scaled = Decompose.scaled(engine, params, r);
        Shares checked = each(
                attempts,
                i -> Shares.concat(List.of(z.part(i, attempts), scaled.part(i, attempts), ct0.part(i, attempts)))
                        .slice(0, lowest.length));
        int[] masked = engine.open(
                Opening.MASKED,
                Shares.concat(List.of(
                        batch.ranges().masked(checked),
                        batch.hint().masked(Decompose.scaled(engine, params, r.plus(ct0))))));
        Bits ranges = batch.ranges().operands(gates, Arrays.copyOf(masked, checked.count()), lowest, highest);
        Bits hint = batch.hint().operands(gates, Arrays.copyOfRange(masked, checked.count(), masked.length));
        Bits passed =
                stages.run(StrictStage.VERDICT, List.of(ranges, hint, lowW1)).get(0);

        List.of(y, w, halves, cHat, cs, r, ct0, scaled, checked).forEach(Shares::wipe);
        List.of(keyed, stream, lowW1, challenge.get(2), ranges, hint).forEach(Bits::wipe);
        long[] lowestLane = WordArrays.filled(attempts, 1);
        return new Result(
                challenge.get(1),
                z,
                passed.and(lowestLane)
                        .xor(BitRearrangement.shiftUp(challenge.get(3).and(lowestLane), 1)));
    }

    void wipe() {
        sHat.wipe();
    }

    private static Shares each(int attempts, IntFunction<Shares> part) {
        return Shares.concat(IntStream.range(0, attempts).mapToObj(part).toList());
    }
}
