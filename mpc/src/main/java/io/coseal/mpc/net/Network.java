package io.coseal.mpc.net;

import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import java.time.Duration;
import java.util.UUID;

/** What a node needs of its links to the other nodes. */
public interface Network {
    Run join(UUID id, Members members);

    Members connectedPeers();

    boolean reachesProvider();

    Duration slowestRoundTrip(Members members);
}
