package io.coseal.mpc.ot;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Rotation;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.threshold.MacKeys;
import java.util.List;

/**
 * AND triples, after Wang, Ranellucci and Katz, "Global-Scale Secure Multiparty Computation". Here one transfer gives both a cross term and
 * its MACs.
 *
 * <p>A verifier that sends a wrong cross term adds an error times an honest member's x. It passes the audit only by guessing that x, at even
 * odds for each position. So a few x may leak, and rows are folded into one: an x then leaks only if attacked positions meet in every row.
 *
 * @param rows B. An x leaks with probability 2^-B·N^(1−B).
 * @param length N
 */
record AndTriples(int rows, int length) {
    /** 2^-65. */
    static final AndTriples SMALL = new AndTriples(5, 1 << 15);

    /** 2^-73. */
    static final AndTriples MEDIUM = new AndTriples(5, 1 << 17);

    /** 2^-64. Its two rows take 51 MB. */
    static final AndTriples LARGE = new AndTriples(4, 1 << 20);

    /** A large batch costs a fifth less for each triple, but a short job would waste most of it. */
    static AndTriples after(long made) {
        return made == 0 ? SMALL : made < 2L * LARGE.length ? MEDIUM : LARGE;
    }

    Triples make(OtLane lane) {
        Triples kept = auditedRow(lane);
        try {
            for (int row = 1; row < rows; row++) {
                fold(lane, kept, auditedRow(lane));
            }
            return kept;
        } catch (RuntimeException e) {
            kept.wipe();
            throw e;
        }
    }

    /** With d = y ⊕ y′ open, (x ⊕ x′) ∧ y is z ⊕ z′ ⊕ d·x′. */
    void fold(OtLane lane, Triples kept, Triples next) {
        try {
            new Rotation(length).rotate(next, lane.rounds().coinStream().below(length));
            long[] d = lane.opener().open(Opening.SACRIFICE, next.b().add(kept.b()));
            kept.a().add(next.a());
            kept.c().add(next.c()).accumulate(next.a(), d);
        } finally {
            next.wipe();
        }
    }

    Triples auditedRow(OtLane lane) {
        int words = new Rotation(length).words();
        // All peers' tags of a piece are in memory together.
        int pieceWords = Math.min(
                words,
                Integer.highestOneBit(BitAuthenticator.MOST_WORDS / lane.keys().size()));
        Triples row = new Triples(zeros(words), zeros(words), zeros(words));
        try {
            for (int first = 0; first < words; first += pieceWords) {
                Triples piece = piece(lane, pieceWords);
                copy(piece.a(), row.a(), first);
                copy(piece.b(), row.b(), first);
                copy(piece.c(), row.c(), first);
                piece.wipe();
            }
            Bits hash = Ghash.compress(lane.rounds().coin(), List.of(row.c()));
            // Only the MAC check matters.
            lane.opener().open(Opening.CHECK, hash.add(lane.randomBits(hash.words())));
            return row;
        } catch (RuntimeException e) {
            row.wipe();
            throw e;
        }
    }

    /** The verifier keeps H(k) and sends U = H(k) ⊕ H(k ⊕ Δ) ⊕ Y. The holder keeps H(m) ⊕ x·U. These share x·Y. */
    private static Triples piece(OtLane lane, int words) {
        PairwiseRounds rounds = lane.rounds();
        try (WipeScope scratch = new WipeScope()) {
            long[] own = scratch.add(lane.random().words(words));
            TaggedBits x = scratch.add(lane.authenticate(own, TaggedBits.Kind.LONG));
            Bits y = lane.randomBits(words);
            Bits z = y.and(own);
            byte[] step = rounds.nextName();
            List<byte[]> received = rounds.swap(Step.CROSS_TERMS, peer -> {
                TransferHash hash =
                        new TransferHash(rounds.asVerifier(step, peer), x.keys().get(peer), words);
                Bits kept = scratch.add(hash.bits());
                z.add(kept);
                return Packing.bytes(hash.bits(scratch.add(lane.keys().get(peer).delta()))
                        .add(kept)
                        .add(y)
                        .planes());
            });
            for (int peer = 0; peer < received.size(); peer++) {
                z.add(scratch.add(
                        new TransferHash(rounds.asHolder(step, peer), x.tags().get(peer), words).bits()));
                z.accumulate(Bits.ofPlanes(Packing.planes(received.get(peer), 1 + MacKeys.BIT_KEYS)), own);
            }
            return new Triples(lane.shares().ofSum(x, words), y, z);
        }
    }

    private static Bits zeros(int words) {
        return Bits.ofPlanes(WordArrays.zeros(1 + MacKeys.BIT_KEYS, words));
    }

    private static void copy(Bits piece, Bits row, int firstWord) {
        for (int plane = 0; plane < row.planes().length; plane++) {
            System.arraycopy(piece.planes()[plane], 0, row.planes()[plane], firstWord, piece.words());
        }
    }
}
