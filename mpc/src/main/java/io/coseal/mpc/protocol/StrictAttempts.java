package io.coseal.mpc.protocol;

import static io.coseal.core.ParameterSet.N;

import io.coseal.core.Field;
import io.coseal.core.Matrix;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Decompose;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.Layout;
import io.coseal.mpc.circuit.SampleInBall;
import io.coseal.mpc.circuit.Sponge;
import io.coseal.mpc.circuit.Weight;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The body of Sign_internal's loop (FIPS 204, Algorithm 7), on shares: SHIELD, §4.2. It opens only masked
 * values. Each vector holds a batch's attempts end to end.
 */
final class StrictAttempts {
    /**
     * @param hashes each c̃
     * @param passed one word for each attempt: 1 if all four checks passed, as {@code ranOut} is for SampleInBall
     */
    record Result(Bits hashes, Shares z, Bits passed, Bits ranOut) {
        void wipe() {
            hashes.wipe();
            z.wipe();
        }
    }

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
        lowest = Residues.filled(checkedLength(params), Field.Q - (params.gamma2() - 1));
        highest = Residues.filled(lowest.length, params.gamma2() - 1);
        int zLength = params.l() * N;
        Arrays.fill(lowest, 0, zLength, Field.Q - (params.zBound() - 1));
        Arrays.fill(highest, 0, zLength, params.zBound() - 1);
        // Decompose.scaled(r) = δ·(γ2 − r0) + r1, so a bound on r0 is an interval, whatever r1 is.
        Arrays.fill(lowest, zLength, sHat.count(), params.delta() * (params.beta() + 1));
        Arrays.fill(highest, zLength, sHat.count(), params.delta() * (2 * params.gamma2() - params.beta()) - 1);
    }

    /** z, r0 and c·t0. The last is left out where τ·2^12 < γ2, as it then cannot be too large. */
    static int checkedLength(ParameterSet params) {
        return SharedKey.shortLength(params)
                + (params.tau() << (ParameterSet.D - 1) < params.gamma2() ? 0 : params.k() * N);
    }

    /** Line 7. */
    static Bits seed(Gates gates, Bits k, Bits rnd, byte[] mu) {
        Bits input = Bits.concat(List.of(k, rnd, gates.engine().constant(Packing.words(mu))));
        try {
            return new Sponge(gates, input, input.words() * Long.BYTES).finish(8);
        } finally {
            input.wipe();
        }
    }

    /** @param first how many attempts at this signature came before */
    Result run(Gates gates, StrictBatch batch, Bits seed, byte[] mu, int first) {
        Engine engine = gates.engine();
        int attempts = batch.attempts();

        // Lines 11 to 13.
        Bits masks = Sponge.ofCounters(gates, seed, first * params.l(), attempts * params.l())
                .finish(N * params.maskBits() / Long.SIZE);
        Shares y = engine.constant(Residues.filled(attempts * params.l() * N, params.gamma1()))
                .minus(batch.nonce().of(gates, Layout.unpack(masks, params.maskBits())));
        Shares w = each(attempts, i -> y.part(i, attempts).multipliedBy(a));
        Word w1 = batch.commitment().of(gates, Decompose.scaled(engine, params, w));

        // Lines 15 to 17.
        Bits muBits = engine.constant(Packing.words(mu));
        Bits committed = Bits.concat(Layout.pack(w1).split(attempts).stream()
                .flatMap(encoded -> Stream.of(muBits, encoded))
                .toList());
        Bits hashes = new Sponge(gates, committed, committed.words() / attempts * Long.BYTES)
                .finish(params.commitmentHashBytes() / Long.BYTES);
        SampleInBall.Result ball = SampleInBall.run(gates, params, hashes);
        Shares halves = batch.challenge().toField(gates, Bits.concat(List.of(ball.nonzero(), ball.negative())));
        Shares cHat = halves.part(0, 2).minus(halves.part(1, 2).times(2)).ntt();

        // Lines 18 to 21, and 25.
        Shares cs = batch.products()
                .multiply(
                        engine,
                        each(attempts, i -> cHat.part(i, attempts).repeated(params.l() + params.k())),
                        sHat.repeated(attempts))
                .inverseNtt();
        Shares z = y.plus(each(attempts, i -> cs.part(i, attempts).slice(0, params.l() * N)));
        Shares r = w.minus(each(attempts, i -> cs.part(i, attempts).slice(params.l() * N, params.k() * N)));
        Shares ct0 = each(
                        attempts,
                        i -> cHat.part(i, attempts).repeated(params.k()).times(t0Hat))
                .inverseNtt();

        // Line 23, and the first half of line 28.
        Shares scaled = Decompose.scaled(engine, params, r);
        Shares checked = each(
                attempts,
                i -> Shares.concat(List.of(z.part(i, attempts), scaled.part(i, attempts), ct0.part(i, attempts)))
                        .slice(0, lowest.length));
        Bits allShort = batch.normCheck().allWithin(engine, checked, lowest, highest);

        // Lines 26 and 28. If all is short, HighBits(r) = w1, and c·t0 moves it by at most one: its low bit tells.
        Bits hint = batch.hint()
                .of(gates, Decompose.scaled(engine, params, r.plus(ct0)))
                .bit(0)
                .xor(w1.bit(0));
        Bits passed = gates.and(allShort, Weight.atMost(gates, hint, attempts, params.omega()))
                .and(Lanes.filled(attempts, 1));

        List.of(y, w, halves, cHat, cs, r, ct0, scaled, checked).forEach(Shares::wipe);
        List.of(masks, committed, ball.nonzero(), ball.negative(), hint).forEach(Bits::wipe);
        w1.wipe();
        return new Result(hashes, z, passed, ball.ranOut());
    }

    void wipe() {
        sHat.wipe();
    }

    private static Shares each(int attempts, IntFunction<Shares> part) {
        return Shares.concat(IntStream.range(0, attempts).mapToObj(part).toList());
    }
}
