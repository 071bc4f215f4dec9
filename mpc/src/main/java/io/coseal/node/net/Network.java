package io.coseal.node.net;

import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import java.time.Duration;
import java.util.UUID;

/** What a node needs of its links to the other nodes. */
public interface Network {
    Run join(UUID id, NodeSet members);

    NodeSet connectedPeers();

    boolean reachesProvider();

    Duration slowestRoundTrip(NodeSet members);
}
