package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.threshold.MacKeys;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Products mod q, after Keller, Orsini and Scholl, "MASCOT". Transfers multiply a random b by many bits x of each member. A cheater can learn
 * a few of those by guessing, as in {@link AndTriples}. So a is a random combination of them all, which is drawn last.
 */
final class FieldProducts {
    /** For each product. By the leftover hash lemma, a is then within 2^-85 of uniform. */
    private static final int BITS = 192;

    /** Each passes a wrong product with 1/q. */
    private static final int AUDITS = 3;

    static final int MOST_WORDS = DualBits.MOST_WORDS / BITS;

    private FieldProducts() {}

    /** 64 products to a word. Vectors hold one bit of every product, then the next. */
    static FieldTriples make(OtLane lane, int words) {
        int count = words * Long.SIZE;
        int positions = BITS * count;
        try (WipeScope scratch = new WipeScope()) {
            Shares random = scratch.add(lane.randomResidues(count + AUDITS));
            Shares b = random.slice(0, count);
            DualBits x = scratch.add(
                    DualBits.authenticate(lane, scratch.add(lane.random().words(BITS * words)), TaggedBits.Kind.LONG));
            x.verify(lane, new int[0], none -> List.of());
            TaggedResidues factors = scratch.add(x.residues().slice(0, positions));
            Shares products = scratch.add(multiply(lane, x.bits(), factors.values(), scratch.add(b.repeated(BITS))));

            Shares audits = scratch.add(Shares.concat(List.of(products, scratch.add(random.slice(count, AUDITS)))))
                    .map(Residues.paddedCombinations(
                            positions + AUDITS, AUDITS, lane.rounds().coin()));
            IntStream.range(0, AUDITS).forEach(i -> lane.opener().open(Opening.CHECK, audits.slice(i, 1)));

            int[] weights = lane.rounds().coinStream().residues(positions);
            UnaryOperator<int[]> combine = plane -> combine(plane, weights, count);
            return new FieldTriples(lane.shares().ofSum(scratch.add(factors.map(combine))), b, products.map(combine));
        }
    }

    /** The verifier keeps −H(k) and sends U = H(k) − H(k ⊕ Δ) + Y. The holder keeps H(m) + x·U. These share x·Y. */
    private static Shares multiply(OtLane lane, TaggedBits x, int[] own, Shares y) {
        PairwiseRounds rounds = lane.rounds();
        int words = own.length / Long.SIZE;
        byte[] step = rounds.nextName();
        try (WipeScope scratch = new WipeScope()) {
            List<TransferHash> hashes = rounds.forEachPeer(peer ->
                    new TransferHash(rounds.asVerifier(step, peer), x.keys().get(peer), words));
            List<Shares> kept =
                    hashes.stream().map(hash -> scratch.add(hash.residues())).toList();
            List<Shares> other = rounds.forEachPeer(peer -> scratch.add(
                    hashes.get(peer).residues(scratch.add(lane.keys().get(peer).delta()))));
            List<byte[]> received = rounds.swap(
                    Step.CROSS_TERMS,
                    peer -> Packing.bytes(scratch.add(kept.get(peer).minus(other.get(peer)))
                            .plus(y)
                            .planes()));
            Shares product = y.times(own);
            for (int peer = 0; peer < received.size(); peer++) {
                Shares held = scratch.add(
                        new TransferHash(rounds.asHolder(step, peer), x.tags().get(peer), words).residues());
                Shares u = Shares.ofPlanes(Packing.residuePlanes(received.get(peer), 1 + MacKeys.RESIDUE_KEYS));
                product = scratch.add(scratch.add(product).plus(scratch.add(held.minus(kept.get(peer)))))
                        .plus(scratch.add(u.times(own)));
            }
            return product;
        }
    }

    private static int[] combine(int[] plane, int[] weights, int count) {
        long[] sums = new long[count];
        for (int first = 0; first < plane.length; first += count) {
            for (int i = 0; i < count; i++) {
                sums[i] += (long) weights[first + i] * plane[first + i];
            }
        }
        return Arrays.stream(sums).mapToInt(Field::reduce).toArray();
    }
}
