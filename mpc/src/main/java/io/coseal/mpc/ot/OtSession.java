package io.coseal.mpc.ot;

import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.threshold.CheckedOpener;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import io.coseal.wire.Secret;
import java.util.List;
import java.util.stream.IntStream;

/** A group's MAC keys, of which each member draws its own share, and its seeds with each peer. A cheater may learn some digits of those, so they die with the group. */
public final class OtSession implements PreprocessingSource.Session {
    private static final int TEST_WORDS = 2;
    private static final int TEST_VALUES = 3;

    private final NodeSet members;
    private final byte[] groupId;
    private final MacKeys macKeys;
    private final List<PairSeeds> seeds;

    /** @param keys towards each peer */
    OtSession(MessageRounds rounds, byte[] groupId, MacKeys macKeys, List<VerifierKeys> keys) {
        this.groupId = groupId.clone();
        this.macKeys = macKeys;
        members = rounds.members();
        seeds = PairSeeds.agree(new PairwiseRounds(rounds, groupId, "base transfers"), keys);
    }

    public static OtSession open(MessageRounds rounds, byte[] groupId) {
        try (Secret seed = Secret.random(LabelledHash.BYTES)) {
            MacKeys keys = MacKeys.of(seed.bytes());
            return new OtSession(
                    rounds,
                    groupId,
                    keys,
                    rounds.peers().ids().stream()
                            .map(peer -> VerifierKeys.withFreshDelta(keys))
                            .toList());
        }
    }

    @Override
    public MacKeys macKeys() {
        return new MacKeys(macKeys.bits(), macKeys.residues().clone());
    }

    /**
     * A member that used other keys towards two peers has an error in each MAC, times the part of one of them. An opening shows only their sum,
     * so it would have to guess 128 bits, or three values mod q.
     */
    @Override
    public void testMacKeys(Links links, CheckedOpener opener) {
        OtPreprocessing source = lane(links, TEST_LANE, opener);
        try {
            opener.open(Opening.SACRIFICE, source.bits(TEST_WORDS));
            Shares values = source.residues(TEST_VALUES);
            IntStream.range(0, TEST_VALUES).forEach(i -> opener.open(Opening.SACRIFICE, values.slice(i, 1)));
        } finally {
            source.close();
        }
    }

    @Override
    public OtPreprocessing lane(Links links, String name, CheckedOpener opener) {
        return new OtPreprocessing(
                new PairwiseRounds(new MessageRounds(links, members), groupId, name), name, seeds, macKeys(), opener);
    }

    @Override
    public void wipe() {
        macKeys.wipe();
        seeds.forEach(PairSeeds::wipe);
    }
}
