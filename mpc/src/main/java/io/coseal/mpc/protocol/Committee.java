package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.statement.TrustModel;

/**
 * The holders of a key in one epoch, or one signing set of them.
 *
 * @param tolerance how many of them may be compromised, and the degree of the sharing
 */
public record Committee(NodeSet members, TrustScheme scheme, int tolerance) {
    public Committee {
        if (tolerance < 1 || members.size() < scheme.model().signers(tolerance)) {
            throw new IllegalArgumentException(members.size() + " nodes cannot tolerate " + tolerance);
        }
    }

    public TrustModel trust() {
        return scheme.model();
    }

    public int signers() {
        return trust().signers(tolerance);
    }

    public NodeSet firstSigningSet() {
        return members.first(signers());
    }

    public Committee firstSigners() {
        return new Committee(firstSigningSet(), scheme, tolerance);
    }

    /** Sets up the engines of these members, who must be exactly a signing set. */
    public EngineGroup group(Links links, byte[] task) {
        if (members.size() != signers()) {
            throw new IllegalArgumentException("a signing set has " + signers() + " members, not " + members.size());
        }
        return scheme.agreeOnGroup(links, members, task);
    }
}
