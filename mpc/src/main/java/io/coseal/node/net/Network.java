package io.coseal.node.net;

import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import java.time.Duration;
import java.util.UUID;

/** What a node needs of its links to the other nodes. */
public interface Network {
    /** How long progress alone keeps the members of a one-off run waiting. */
    Duration LONGEST_ONE_OFF = Duration.ofMinutes(30);

    Run join(UUID id, NodeSet members);

    /** For a new key or epoch, in which some members wait while others work. A member is waited for while it makes progress. */
    default Run joinOneOff(UUID id, NodeSet members) {
        return join(id, members);
    }

    NodeSet connectedPeers();

    boolean reachesProvider();

    Duration slowestRoundTrip(NodeSet members);
}
