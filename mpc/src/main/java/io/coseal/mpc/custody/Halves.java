package io.coseal.mpc.custody;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.Scratch;
import io.coseal.mpc.call.Parcel;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A custodian's share, split afresh on a line between the two computing nodes. Each half is uniform by itself, and
 * opens only with that node's one-time key for this sitting.
 */
public record Halves(Bytes fullPublicKey, List<Parcel> parcels) {
    /** @param inboxes in the nodes' order */
    public static Halves of(KeyShare share, int point, Bytes sitting, Members nodes, List<Bytes> inboxes) {
        try (Scratch scratch = new Scratch()) {
            List<int[]> halves = Shamir.deal(share.values(), 1, nodes);
            halves.forEach(scratch::add);
            List<Parcel> parcels = IntStream.range(0, nodes.size())
                    .mapToObj(i -> Parcel.of(inboxes.get(i), halves.get(i), binding(sitting, point, nodes.get(i))))
                    .toList();
            return new Halves(Bytes.of(share.publicKey().encodeInFull()), parcels);
        }
    }

    /** Weights the halves of T custodians, by their points, into this node's share of the key. Wipes them. */
    public static KeyShare join(FullPublicKey publicKey, Map<Integer, int[]> halves) {
        int[] sum = new int[SharedKey.length(publicKey.params())];
        halves.forEach((point, half) -> {
            Residues.addInto(sum, Shamir.lagrange(halves.keySet(), point, 0), half);
            Arrays.fill(half, 0);
        });
        return new KeyShare(publicKey, sum);
    }

    /** Empty unless it was made for this very sitting, custodian and node. */
    public Optional<int[]> open(
            Parcel.Opener inbox, int point, Bytes sitting, Members nodes, int self, ParameterSet params) {
        return parcels.size() == nodes.size()
                ? inbox.openResidues(
                        parcels.get(nodes.indexOf(self)), binding(sitting, point, self), SharedKey.length(params))
                : Optional.empty();
    }

    private static byte[] binding(Bytes sitting, int point, int node) {
        return Binding.of("half").with(sitting.toArray()).with(point).with(node).digest();
    }
}
