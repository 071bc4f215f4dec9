package io.coseal.mpc.majority;

import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;

/** The {@code majority} trust model. */
public record MajorityScheme() implements TrustScheme {
    @Override
    public TrustModel model() {
        return TrustModel.MAJORITY;
    }

    @Override
    public EngineGroup agreeOnGroup(Links links, NodeSet signers, byte[] task) {
        return GroupSeeds.agree(new MessageRounds(links, signers), task);
    }

    /** A refill's rounds are the same for any number of attempts, and among three they are most of what the links cost. */
    @Override
    public int batchesInRefill(int signers, KeySpec.SigningMode mode) {
        return signers == 3 && mode == KeySpec.SigningMode.FAST ? 2 : 1;
    }

    /** From seven on, a group also keeps a pool of dealt masks. */
    @Override
    public boolean hasSmallGroups(int signers, KeySpec.SigningMode mode) {
        return signers < MajorityEngine.SMALLEST_SET_TO_DEAL_MASKS && mode == KeySpec.SigningMode.FAST;
    }
}
