package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.majority.GroupSeeds;
import io.coseal.mpc.threshold.ThresholdGroup;
import io.coseal.wire.statement.KeySpec;
import java.util.List;

/**
 * The holders of a key in one epoch, or one signing set of them.
 *
 * @param tolerance how many of them may be compromised, and the degree of the sharing
 */
public record Committee(NodeSet members, KeySpec.Trust trust, int tolerance) {
    public Committee {
        if (tolerance < 1 || members.size() < trust.signers(tolerance)) {
            throw new IllegalArgumentException(members.size() + " nodes cannot tolerate " + tolerance);
        }
    }

    public Committee(NodeSet members, int tolerance) {
        this(members, KeySpec.Trust.MAJORITY, tolerance);
    }

    public static Committee of(KeySpec spec, List<Integer> nodes) {
        return new Committee(new NodeSet(nodes), spec.trust(), spec.tolerance());
    }

    public int signers() {
        return trust.signers(tolerance);
    }

    public NodeSet firstSigningSet() {
        return members.first(signers());
    }

    public Committee firstSigners() {
        return new Committee(firstSigningSet(), trust, tolerance);
    }

    /** Sets up the engines of these members, who must be exactly a signing set. */
    public EngineGroup group(Links links, byte[] task) {
        if (members.size() != signers()) {
            throw new IllegalArgumentException("a signing set has " + signers() + " members, not " + members.size());
        }
        return switch (trust) {
            case MAJORITY -> GroupSeeds.agree(new MessageRounds(links, members), task);
            case THRESHOLD, CUSTODIAN -> ThresholdGroup.agree(links, members, task);
            case COMBINER -> throw new IllegalStateException("a combiner's signers have no engine");
        };
    }
}
