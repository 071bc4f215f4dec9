package io.coseal.mpc.ot;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Sixteen seeds for a holder, of which a verifier learns all but the one that its digit δ names: Roy, "SoftSpokenOT". They are the
 * leaves of a hash tree. For each level, a base transfer gives the verifier the XOR of the nodes on the side that δ does not take.
 */
final class SeedTree {
    static final int LEVELS = 4;
    static final int LEAVES = 1 << LEVELS;

    private static final int NODE_BYTES = LabelledHash.BYTES;

    /** Two sums for each level, then the XOR of the leaves' labels, and a digest of their list. */
    static final int MESSAGE_BYTES = (2 * LEVELS + 2) * NODE_BYTES;

    private SeedTree() {}

    @SuppressWarnings("ArrayRecordComponent")
    record Dealt(List<byte[]> seeds, byte[] message) {}

    /** The base transfer's choice at this level, from the top. */
    static int choice(int digit, int level) {
        return ~digit >> (LEVELS - 1 - level) & 1;
    }

    /** @param transfers one for each level */
    static Dealt deal(byte[] name, List<BaseTransfer.Sent> transfers) {
        try (WipeScope scratch = new WipeScope()) {
            List<byte[]> nodes = List.of(scratch.add(Prg.freshBytes(NODE_BYTES)));
            List<byte[]> message = new ArrayList<>();
            for (BaseTransfer.Sent transfer : transfers) {
                nodes = children(name, nodes, scratch);
                for (int side = 0; side < 2; side++) {
                    message.add(
                            sumOfSide(nodes, side, scratch.add(transfer.keys().get(side))));
                }
            }
            List<byte[]> labels = hashes("leaf label", name, nodes);
            message.add(sum(labels, new byte[NODE_BYTES]));
            message.add(digest(name, labels));
            return new Dealt(hashes("leaf seed", name, nodes), ByteArrays.join(message));
        }
    }

    /**
     * Gives sixteen seeds too, so that nothing later depends on δ's place. Seed δ is a random one that the holder does not have.
     *
     * @param keys that the base transfers gave
     */
    static List<byte[]> rebuild(byte[] name, int digit, List<byte[]> keys, byte[] message) {
        try (WipeScope scratch = new WipeScope()) {
            List<byte[]> nodes = List.of(scratch.add(Prg.freshBytes(NODE_BYTES)));
            for (int level = 0; level < LEVELS; level++) {
                nodes = children(name, nodes, scratch);
                int side = choice(digit, level);
                byte[] error =
                        scratch.add(ByteArrays.select(side, part(message, 2 * level), part(message, 2 * level + 1)));
                ByteArrays.xorIf(1, error, scratch.add(sumOfSide(nodes, side, scratch.add(keys.get(level)))));
                correct(nodes, digit >> (LEVELS - 1 - level) ^ 1, error);
            }
            List<byte[]> labels = hashes("leaf label", name, nodes);
            correct(labels, digit, sum(labels, part(message, 2 * LEVELS)));
            if (!MessageDigest.isEqual(digest(name, labels), part(message, 2 * LEVELS + 1))) {
                throw new CheatingException("a tree of seeds does not fit its labels");
            }
            return hashes("leaf seed", name, nodes);
        }
    }

    private static List<byte[]> children(byte[] name, List<byte[]> parents, WipeScope scratch) {
        int count = 2 * parents.size();
        return IntStream.range(0, count)
                .mapToObj(i -> scratch.add(LabelledHash.of("tree node")
                        .with(name)
                        .with(count + i)
                        .with(parents.get(i / 2))
                        .digest()))
                .toList();
    }

    private static List<byte[]> hashes(String purpose, byte[] name, List<byte[]> leaves) {
        return IntStream.range(0, LEAVES)
                .mapToObj(i -> LabelledHash.of(purpose)
                        .with(name)
                        .with(i)
                        .with(leaves.get(i))
                        .digest())
                .toList();
    }

    private static byte[] digest(byte[] name, List<byte[]> labels) {
        return LabelledHash.of("leaf labels")
                .with(name)
                .with(ByteArrays.join(labels))
                .digest();
    }

    private static byte[] sumOfSide(List<byte[]> nodes, int side, byte[] key) {
        byte[] sum = key.clone();
        IntStream.range(0, nodes.size()).forEach(i -> ByteArrays.xorIf(~(i ^ side) & 1, sum, nodes.get(i)));
        return sum;
    }

    private static byte[] sum(List<byte[]> nodes, byte[] start) {
        nodes.forEach(node -> ByteArrays.xorIf(1, start, node));
        return start;
    }

    /** The place is secret, so every node is touched. */
    private static void correct(List<byte[]> nodes, int place, byte[] error) {
        IntStream.range(0, nodes.size()).forEach(i -> ByteArrays.xorIf(((i ^ place) - 1) >>> 31, nodes.get(i), error));
    }

    private static byte[] part(byte[] message, int index) {
        return ByteArrays.part(message, index, NODE_BYTES);
    }
}
