package io.coseal.mpc.threshold;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Tagger;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Step;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Checks one lane's openings in a batch. For each, a party's MAC share less its key share times the opened
 * value is a share of zero, unless someone lied. These are compressed as they come, under coefficients that
 * hash all that has been opened, so a lie changes the coefficients that it would have to cancel under.
 */
final class MacCheck {
    /** A lie that cancels under one key would spare a cheater guessing that key. Finding one takes q^5 ≈ 2^115 hashes. */
    private static final int COMBINATIONS = 5;

    private static final int SUMS = COMBINATIONS * MacKeys.RESIDUE_KEYS;
    private static final int VALUE_BYTES = Tagger.BYTES + SUMS * Packing.RESIDUE_BYTES;

    private final Conversation conversation;
    private final MacKeys keys;
    private final Turns turns;
    private final boolean leader;
    private final long[] bitSum = new long[Tagger.BYTES / Long.BYTES];
    private final int[] residueSums = new int[SUMS];
    private byte[] transcript;
    private boolean due;

    MacCheck(Conversation conversation, MacKeys keys, Turns turns, Binding lane) {
        this.conversation = conversation;
        this.keys = keys;
        this.turns = turns;
        leader = conversation.members().indexOf(conversation.self()) == 0;
        transcript = lane.digest();
    }

    /** All must have seen these same bytes. */
    void note(byte[] opened) {
        transcript = Binding.of("opened").with(transcript).with(opened).digest();
        due = true;
    }

    void note(long[] opened, long[][] share) {
        note(Packing.bytes(opened));
        long[] scratch = new long[opened.length];
        Lanes.xorInto(
                bitSum,
                Packing.words(new Tagger(transcript)
                        .next(
                                MacKeys.BIT_KEYS,
                                key -> Lanes.xorMasked(scratch, share[1 + key], opened, keys.bitKey(1 + key)))));
        // A tag is GHASH plus a public offset, which an even number of parties cancel by themselves.
        if (leader && conversation.members().size() % 2 == 1) {
            Arrays.fill(scratch, 0);
            Lanes.xorInto(bitSum, Packing.words(new Tagger(transcript).next(MacKeys.BIT_KEYS, key -> scratch)));
        }
    }

    void note(int[] opened, int[][] share) {
        note(Packing.bytes(opened));
        Generator stream = new Generator(Binding.of("MAC coefficients").with(transcript));
        for (int i = 0; i < SUMS; i++) {
            int[] coefficients = stream.residues(opened.length);
            int key = i / COMBINATIONS;
            residueSums[i] = Field.add(
                    residueSums[i],
                    Field.subtract(
                            Residues.dot(coefficients, share[1 + key]),
                            Field.multiply(keys.residues()[key], Residues.dot(coefficients, opened))));
        }
    }

    /** Checks all that has been opened. */
    void run() {
        if (due) {
            inTurn(() -> {
                exchange(true);
                return true;
            });
        }
    }

    /** Rule 5: all earlier openings are checked before an unmasked one, and that one before it is used. */
    <T> T around(Supplier<T> opening) {
        return inTurn(() -> {
            // With no check before it, the leader's share of the opening is what calls this lane's turn.
            boolean called = due;
            if (called) {
                exchange(true);
            } else if (leader) {
                turns.take();
            }
            T opened = opening.get();
            if (!called && !leader) {
                turns.take();
            }
            exchange(false);
            return opened;
        });
    }

    /** A failure ends all turns, so that no other lane checks under keys that may now be known. */
    private <T> T inTurn(Supplier<T> checks) {
        try {
            T result = checks.get();
            turns.release();
            return result;
        } catch (RuntimeException e) {
            turns.end();
            throw e;
        }
    }

    private void exchange(boolean takeTurn) {
        byte[] own = org.bouncycastle.util.Arrays.concatenate(
                Packing.bytes(bitSum), Packing.bytes(residueSums), Generator.freshBytes(Binding.BYTES));
        List<byte[]> commitments = commit(commitment(conversation.self(), own), takeTurn);
        List<byte[]> reveals = conversation.exchange(Step.MAC_REVEAL, own);
        long[] bits = new long[bitSum.length];
        int[] residues = new int[SUMS];
        for (int i = 0; i < reveals.size(); i++) {
            int author = conversation.members().get(i);
            if (!MessageDigest.isEqual(commitments.get(i), commitment(author, reveals.get(i)))) {
                throw new CheatingException("node " + author + " revealed a check value that it had not committed to");
            }
            Lanes.xorInto(bits, Packing.words(Arrays.copyOf(reveals.get(i), Tagger.BYTES)));
            Residues.addInto(
                    residues, 1, Packing.residues(Arrays.copyOfRange(reveals.get(i), Tagger.BYTES, VALUE_BYTES)));
        }
        if (Arrays.stream(bits).anyMatch(word -> word != 0)
                || Arrays.stream(residues).anyMatch(value -> value != 0)) {
            throw new CheatingException("a MAC check failed");
        }
        Arrays.fill(bitSum, 0);
        Arrays.fill(residueSums, 0);
        due = false;
    }

    /** In taking a turn the leader goes first, and so decides for all which lane's check comes next. */
    private List<byte[]> commit(byte[] own, boolean takeTurn) {
        Members members = conversation.members();
        byte[][] all = new byte[members.size()][];
        all[members.indexOf(conversation.self())] = own;
        if (takeTurn) {
            all[0] = leader ? own : receiveCommitment(members.get(0));
            turns.take();
        }
        conversation.peers().forEach(peer -> conversation.send(peer, Step.MAC_COMMITMENT, own));
        Arrays.setAll(all, i -> all[i] == null ? receiveCommitment(members.get(i)) : all[i]);
        return List.of(all);
    }

    private byte[] receiveCommitment(int author) {
        byte[] commitment = conversation.receive(author, Step.MAC_COMMITMENT, 2 * Binding.BYTES);
        if (!MessageDigest.isEqual(Arrays.copyOf(commitment, Binding.BYTES), transcript)) {
            throw new CheatingException(
                    "nodes " + conversation.self() + " and " + author + " were shown different openings");
        }
        return commitment;
    }

    /** The transcript goes in front, so that no check value is revealed on openings that differ between honest parties. */
    private byte[] commitment(int author, byte[] value) {
        return org.bouncycastle.util.Arrays.concatenate(
                transcript,
                Binding.of("MAC commitment")
                        .with(transcript)
                        .with(author)
                        .with(value)
                        .digest());
    }
}
