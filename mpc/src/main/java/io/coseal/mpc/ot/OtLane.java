package io.coseal.mpc.ot;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.threshold.CheckedOpener;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What the upper layers work with, on one lane.
 *
 * @param keys towards each peer
 * @param random this member's own
 */
record OtLane(
        PairwiseRounds rounds,
        List<VerifierKeys> keys,
        Prg random,
        BiFunction<long[], TaggedBits.Kind, TaggedBits> bitAuthenticator,
        Function<int[], TaggedResidues> residueAuthenticator,
        EngineShares shares,
        CheckedOpener opener) {
    TaggedBits authenticate(long[] bits, TaggedBits.Kind kind) {
        return bitAuthenticator.apply(bits, kind);
    }

    TaggedResidues authenticate(int[] values) {
        return residueAuthenticator.apply(values);
    }

    Bits randomBits(int words) {
        try (WipeScope scratch = new WipeScope()) {
            long[] own = scratch.add(random.words(words));
            return shares.ofSum(scratch.add(authenticate(own, TaggedBits.Kind.SHORT)), words);
        }
    }

    Shares randomResidues(int count) {
        try (WipeScope scratch = new WipeScope()) {
            return shares.ofSum(scratch.add(authenticate(random.residues(count))));
        }
    }
}
