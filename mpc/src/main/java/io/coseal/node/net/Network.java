package io.coseal.node.net;

import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** What a node needs of its links to the other nodes. */
public interface Network {
    /** How long progress alone keeps the members of a one-off run waiting. */
    Duration LONGEST_ONE_OFF = Duration.ofMinutes(30);

    Run join(UUID id, NodeSet members);

    /**
     * For a new key or epoch, in which some members wait while a signing set works. They wait for as long as all members of
     * such a set report progress. One of those is honest, so cheaters alone cannot prolong a wait.
     */
    default Run joinOneOff(UUID id, NodeSet members, List<NodeSet> signingSets) {
        return join(id, members);
    }

    NodeSet connectedPeers();

    boolean reachesProvider();

    Duration slowestRoundTrip(NodeSet members);
}
