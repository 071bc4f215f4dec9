package io.coseal.mpc.ot;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import java.util.List;
import java.util.function.Function;

/** One lane's streams with one peer, for each digit, and this member's keys towards that peer. */
record PeerStreams(VerifierKeys keys, List<LeafStreams> holding, List<LeafStreams> verifying) implements Wipeable {
    static PeerStreams of(PairSeeds seeds, String lane, Prg buffered) {
        Function<List<byte[]>, LeafStreams> streams = leaves -> new LeafStreams(leaves, lane, buffered);
        return new PeerStreams(
                seeds.keys().copy(),
                seeds.holding().stream().map(streams).toList(),
                seeds.verifying().stream().map(streams).toList());
    }

    @Override
    public void wipe() {
        keys.wipe();
        holding.forEach(LeafStreams::wipe);
        verifying.forEach(LeafStreams::wipe);
    }
}
