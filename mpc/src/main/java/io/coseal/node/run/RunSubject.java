package io.coseal.node.run;

import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.statement.TrustModel;
import java.util.List;

/**
 * Who works on which key in a run.
 *
 * @param trust {@code MAJORITY} only if nothing but these nodes can make the run fail
 */
public record RunSubject(String key, List<Integer> nodes, TrustModel trust) {
    public RunSubject(String key, NodeSet members, TrustModel trust) {
        this(key, members.ids(), trust);
    }

    public NodeSet members() {
        return new NodeSet(nodes);
    }
}
