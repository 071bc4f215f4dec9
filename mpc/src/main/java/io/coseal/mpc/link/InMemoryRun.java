package io.coseal.mpc.link;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A run between threads of one process. */
public record InMemoryRun(List<InMemoryLinks> lanes) implements Run {
    /** Gives each member's run, in the members' order. */
    public static List<InMemoryRun> connect(NodeSet members, InMemoryLinks.ProviderStandIn provider, Duration delay) {
        List<List<InMemoryLinks>> networks = Stream.generate(() -> InMemoryLinks.connect(members, provider, delay))
                .limit(LANES)
                .toList();
        return IntStream.range(0, members.size())
                .mapToObj(i -> new InMemoryRun(
                        networks.stream().map(network -> network.get(i)).toList()))
                .toList();
    }

    @Override
    public InMemoryLinks lane(int number) {
        return lanes.get(number);
    }

    @Override
    public void close() {
        lanes.forEach(InMemoryLinks::leave);
    }
}
