package io.coseal.mpc.threshold;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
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
    private static final int VALUE_BYTES = Ghash.BYTES + SUMS * Packing.RESIDUE_BYTES;

    private final MessageRounds rounds;
    private final MacKeys keys;
    private final MacCheckLock checkLock;
    private final boolean leader;
    private final long[] bitSum = new long[Ghash.WORDS];
    private final int[] residueSums = new int[SUMS];
    private byte[] transcript;
    private boolean due;

    MacCheck(MessageRounds rounds, MacKeys keys, MacCheckLock checkLock, LabelledHash lane) {
        this.rounds = rounds;
        this.keys = keys;
        this.checkLock = checkLock;
        leader = rounds.members().indexOf(rounds.self()) == 0;
        transcript = lane.digest();
    }

    /** All must have seen these same bytes. */
    void note(byte[] opened) {
        transcript = LabelledHash.of("opened").with(transcript).with(opened).digest();
        due = true;
    }

    void note(long[] opened, long[][] share) {
        note(Packing.bytes(opened));
        long[] scratch = new long[opened.length];
        WordArrays.xorInto(
                bitSum,
                Packing.words(new Ghash(transcript)
                        .next(
                                MacKeys.BIT_KEYS,
                                key -> WordArrays.xorMasked(scratch, share[1 + key], opened, keys.bitKey(1 + key)))));
        // A tag is GHASH plus a public offset, which an even number of parties cancel by themselves.
        if (leader && rounds.members().size() % 2 == 1) {
            Arrays.fill(scratch, 0);
            WordArrays.xorInto(bitSum, Packing.words(new Ghash(transcript).next(MacKeys.BIT_KEYS, key -> scratch)));
        }
    }

    void note(int[] opened, int[][] share) {
        note(Packing.bytes(opened));
        Prg stream = new Prg(LabelledHash.of("MAC coefficients").with(transcript));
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

    /** Invariant "active security": all earlier openings are checked before an unmasked one, and that one before it is used. */
    <T> T around(Supplier<T> opening) {
        return inTurn(() -> {
            // With no check before it, the leader's share of the opening is what calls this lane's turn.
            boolean called = due;
            if (called) {
                exchange(true);
            } else if (leader) {
                checkLock.take();
            }
            T opened = opening.get();
            if (!called && !leader) {
                checkLock.take();
            }
            exchange(false);
            return opened;
        });
    }

    /** A failure ends all turns, so that no other lane checks under keys that may now be known. */
    private <T> T inTurn(Supplier<T> checks) {
        try {
            T result = checks.get();
            checkLock.release();
            return result;
        } catch (RuntimeException e) {
            checkLock.end();
            throw e;
        }
    }

    private void exchange(boolean takeTurn) {
        byte[] own = org.bouncycastle.util.Arrays.concatenate(
                Packing.bytes(bitSum), Packing.bytes(residueSums), Prg.freshBytes(LabelledHash.BYTES));
        List<byte[]> commitments = commit(commitment(rounds.self(), own), takeTurn);
        List<byte[]> reveals = rounds.exchange(Step.MAC_REVEAL, own);
        long[] bits = new long[bitSum.length];
        int[] residues = new int[SUMS];
        for (int i = 0; i < reveals.size(); i++) {
            int author = rounds.members().get(i);
            if (!MessageDigest.isEqual(commitments.get(i), commitment(author, reveals.get(i)))) {
                throw new CheatingException("node " + author + " revealed a check value that it had not committed to");
            }
            WordArrays.xorInto(bits, Packing.words(Arrays.copyOf(reveals.get(i), Ghash.BYTES)));
            Residues.addInto(
                    residues, 1, Packing.residues(Arrays.copyOfRange(reveals.get(i), Ghash.BYTES, VALUE_BYTES)));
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
        NodeSet members = rounds.members();
        byte[][] all = new byte[members.size()][];
        all[members.indexOf(rounds.self())] = own;
        if (takeTurn) {
            all[0] = leader ? own : receiveCommitment(members.get(0));
            checkLock.take();
        }
        rounds.peers().forEach(peer -> rounds.send(peer, Step.MAC_COMMITMENT, own));
        Arrays.setAll(all, i -> all[i] == null ? receiveCommitment(members.get(i)) : all[i]);
        return List.of(all);
    }

    private byte[] receiveCommitment(int author) {
        byte[] commitment = rounds.receive(author, Step.MAC_COMMITMENT, 2 * LabelledHash.BYTES);
        if (!MessageDigest.isEqual(Arrays.copyOf(commitment, LabelledHash.BYTES), transcript)) {
            throw new CheatingException("nodes " + rounds.self() + " and " + author + " were shown different openings");
        }
        return commitment;
    }

    /** The transcript goes in front, so that no check value is revealed on openings that differ between honest parties. */
    private byte[] commitment(int author, byte[] value) {
        LabelledHash commitment =
                LabelledHash.of("MAC commitment").with(transcript).with(author);
        return org.bouncycastle.util.Arrays.concatenate(
                transcript, commitment.with(value).digest());
    }
}
