package io.coseal.mpc.custody;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.KemEnvelope;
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
public record SplitShare(Bytes fullPublicKey, List<KemEnvelope> parcels) {
    /** @param inboxes in the nodes' order */
    public static SplitShare of(KeyShare share, int point, Bytes sitting, NodeSet nodes, List<Bytes> inboxes) {
        try (WipeScope scratch = new WipeScope()) {
            List<int[]> halves = Shamir.deal(share.values(), 1, nodes);
            halves.forEach(scratch::add);
            List<KemEnvelope> parcels = IntStream.range(0, nodes.size())
                    .mapToObj(i -> KemEnvelope.of(inboxes.get(i), halves.get(i), binding(sitting, point, nodes.get(i))))
                    .toList();
            return new SplitShare(Bytes.of(share.publicKey().encodeInFull()), parcels);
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
            KemEnvelope.Opener inbox, int point, Bytes sitting, NodeSet nodes, int self, ParameterSet params) {
        return parcels.size() == nodes.size()
                ? inbox.openResidues(
                        parcels.get(nodes.indexOf(self)), binding(sitting, point, self), SharedKey.length(params))
                : Optional.empty();
    }

    private static byte[] binding(Bytes sitting, int point, int node) {
        return LabelledHash.of("half")
                .with(sitting.toArray())
                .with(point)
                .with(node)
                .digest();
    }
}
