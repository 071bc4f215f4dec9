package io.coseal.mpc.threshold;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.MaskSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Additive shares with SPDZ MACs (Tang, §3), mod q and over bits. It is safe while one party is honest, and the provider if there is one. */
final class ThresholdEngine implements Engine {
    private final MessageRounds rounds;
    private final MacKeys keys;
    private final PreprocessingSource source;
    private final CheckedOpener opener;
    private final Prg coin;
    private final MacCheckLock checkLock;
    private final boolean leader;
    private final int weight;

    ThresholdEngine(
            MessageRounds rounds,
            MacKeys keys,
            PreprocessingSource source,
            CheckedOpener opener,
            Prg coin,
            MacCheckLock checkLock) {
        this.rounds = rounds;
        this.keys = keys;
        this.source = source;
        this.opener = opener;
        this.coin = coin;
        this.checkLock = checkLock;
        leader = rounds.members().indexOf(rounds.self()) == 0;
        weight = Shamir.lagrange(rounds.members(), rounds.self(), 0);
    }

    @Override
    public Shares constant(int[] values) {
        return Shares.ofPlanes(keys.authenticate(values, leader));
    }

    @Override
    public Bits constant(long[] words) {
        return Bits.ofPlanes(keys.authenticate(words, leader));
    }

    @Override
    public Shares randomShares(int count) {
        return source.residues(count).plus(constant(coin.residues(count)));
    }

    /** Invariant "exact distributions", and Duolithium's Protocol 7: these may become a secret, so the provider must not know them. */
    @Override
    public Bits randomBits(int words) {
        return addConstant(source.bits(words), coin.words(words));
    }

    @Override
    public Optional<Mask> randomIntegers(int words, int width) {
        return Optional.of(
                source instanceof PreprocessingSource.Dealt provider
                        ? flippedDualBits(provider, words, width)
                        : MaskSampling.randomIntegers(new SharedGates(this), words, width));
    }

    /** The coin flips each dealt bit in both domains: b ⊕ c = c + (1 − 2c)·b. */
    private Mask flippedDualBits(PreprocessingSource.Dealt provider, int words, int width) {
        int count = words * Long.SIZE;
        long[][] sums = new long[1 + MacKeys.RESIDUE_KEYS][count];
        long[][] flips = new long[width][];
        List<Bits> bits = new ArrayList<>();
        for (int position = 0; position < width; position++) {
            Mask dealt = provider.dualBits(words);
            long[] flip = coin.words(words);
            for (int plane = 0; plane < sums.length; plane++) {
                int[] share = dealt.value().planes()[plane];
                for (int i = 0; i < count; i++) {
                    sums[plane][i] += (long) (share[i] + (-(int) (flip[i >> 6] >>> i & 1) & (Field.Q - 2 * share[i])))
                            << position;
                }
            }
            dealt.value().wipe();
            bits.add(addConstant(dealt.summands().get(0).bit(0), flip));
            flips[position] = flip;
        }
        Shares unflipped = Shares.ofPlanes(Arrays.stream(sums)
                .map(plane -> Arrays.stream(plane).mapToInt(Field::reduce).toArray())
                .toArray(int[][]::new));
        return new Mask(unflipped.plus(constant(WordArrays.unslice(flips))), List.of(new SharedInts(bits)));
    }

    @Override
    public Bits addConstant(Bits target, long[] words) {
        long[][] planes = target.planes();
        for (int plane = leader ? 0 : 1; plane < planes.length; plane++) {
            WordArrays.xorMasked(planes[plane], planes[plane], words, plane == 0 ? -1L : keys.bitKey(plane));
        }
        return target;
    }

    @Override
    public Triples triples(int words) {
        return source.triples(words);
    }

    @Override
    public FieldTriples products(int count) {
        return source.products(count);
    }

    @Override
    public Mask mask(int words) {
        return source.mask(words);
    }

    /** Without a provider, each party's own share is a summand. That spares the circuit the addend that a random mask would leave. */
    @Override
    public List<SharedInts> summandsOf(Shares x) {
        if (!(source instanceof PreprocessingSource.Joint joint)) {
            return Engine.super.summandsOf(x);
        }
        Mask own = joint.withSummand(x.planes()[0]);
        try (WipeScope scratch = new WipeScope()) {
            if (Arrays.stream(open(Opening.CHECK, x.minus(scratch.add(own.value()))))
                    .anyMatch(difference -> difference != 0)) {
                throw new CheatingException("a node put in another summand than its share");
            }
        }
        return own.summands();
    }

    @Override
    public int[] open(Opening kind, Shares shares) {
        return opener.open(kind, shares);
    }

    @Override
    public long[] open(Opening kind, Bits bits) {
        return opener.open(kind, bits);
    }

    @Override
    public void observe(OpeningObserver next) {
        opener.observe(next);
    }

    /** Each party puts in its weighted share, under its own part of a random value. A party can shift the sum, which only a key check finds. */
    @Override
    public Shares load(int[] shamirShare) {
        Shares r = source.residues(shamirShare.length);
        int[] part = Residues.plus(new int[shamirShare.length], weight, shamirShare);
        Residues.addInto(part, Field.Q - 1, r.planes()[0]);
        Shares loaded = r.plus(constant(opener.sumOfInputs(part)));
        r.wipe();
        return loaded;
    }

    @Override
    public int[] unload(Shares shares) {
        settle();
        return Residues.plus(new int[shares.count()], Field.inverse(weight), shares.planes()[0]);
    }

    @Override
    public void settle() {
        opener.settle();
    }

    @Override
    public boolean hasMacs() {
        return true;
    }

    @Override
    public boolean isDealt() {
        return source instanceof PreprocessingSource.Dealt;
    }

    @Override
    public boolean isSupplied() {
        if (!(source instanceof PreprocessingSource.Dealt provider)) {
            return true;
        }
        boolean own = provider.isAvailable();
        return rounds.exchange(Step.SUPPLY, new byte[] {(byte) (own ? 1 : 0)}).stream()
                .allMatch(flag -> flag[0] == 1);
    }

    @Override
    public Engine checkingPreprocessing() {
        return isDealt() ? new SacrificingEngine(this) : this;
    }

    @Override
    public void close() {
        checkLock.end();
        source.close();
        coin.wipe();
        keys.wipe();
    }
}
