package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import java.util.List;
import java.util.function.IntFunction;

/** One party's parts of sharings of zero. Each pair has a stream, which one adds and the other takes away. */
public final class ZeroSharing {
    private final List<Prg> streams;
    private final long lowerPeers;

    /** @param seeds of the stream with each of the peers */
    public ZeroSharing(int self, NodeSet peers, IntFunction<LabelledHash> seeds) {
        streams = peers.ids().stream().map(peer -> new Prg(seeds.apply(peer))).toList();
        lowerPeers = peers.ids().stream().filter(peer -> peer < self).count();
    }

    /** Under XOR. */
    public long[] words(int count) {
        long[] part = new long[count];
        addInto(part);
        return part;
    }

    public void addInto(long[] target) {
        streams.forEach(stream -> stream.xorInto(target));
    }

    /** Under addition mod q. */
    public int[] residues(int count) {
        int[] part = new int[count];
        for (int i = 0; i < streams.size(); i++) {
            Residues.addInto(
                    part, i < lowerPeers ? 1 : Field.Q - 1, streams.get(i).residues(count));
        }
        return part;
    }

    public void wipe() {
        streams.forEach(Prg::wipe);
    }
}
