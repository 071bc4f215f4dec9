package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Topic;
import java.util.Arrays;
import java.util.List;

/** Adds up one plane from every member, with each of them king of an equal stretch. */
final class PartitionedOpener {
    private final MessageRounds rounds;
    private final BinaryField field;
    private final DegreeCheck<long[][]> polynomials;
    private final byte[] laneId;
    private final int weight;
    private long openings;

    /** @param laneId public, and the same at every member */
    PartitionedOpener(MessageRounds rounds, BinaryField field, byte[] laneId) {
        this.rounds = rounds;
        this.field = field;
        this.laneId = laneId;
        polynomials = new DegreeCheck<>(field, rounds.members());
        weight = field.lagrange(field.pointsOf(rounds.members()), field.pointOf(rounds.self()), 0);
    }

    /** Of this party's share, in a sum over all members. */
    int weight() {
        return weight;
    }

    /**
     * Opens bits in three rounds, sending less than two planes. The kings' word is checked at the end: all that they
     * announced is hashed into a key, and under that a linear hash of the shares, less what was announced, must be a
     * sharing of zero. A lie changes the key under which it would have to vanish.
     */
    long[] open(Opening kind, long[][] share) {
        long[] part = new long[field.length(share)];
        field.addInto(new long[][] {part}, weight, share);
        LabelledHash announced = LabelledHash.of("announced").with(laneId).with(openings++);
        long[] opened = sum(kind, kind, part, announced);
        byte[] key = announced.digest();

        long[][] tags = new long[share.length][];
        Arrays.setAll(
                tags,
                plane -> Packing.words(
                        new Ghash(key).next(plane == 0 ? WordArrays.xor(share[0], opened) : share[plane])));
        List<byte[]> all = rounds.exchange(kind, org.bouncycastle.util.Arrays.concatenate(key, field.encode(tags)));
        long[][] difference = polynomials.secret(
                kind,
                all.stream()
                        .map(each -> field.decode(Arrays.copyOfRange(each, key.length, each.length)))
                        .toList());

        // A tag is the linear hash plus an offset, which is all that the other planes of a shared bit then hold.
        if (!Arrays.equals(difference[0], difference[1])
                || !all.stream().allMatch(each -> Arrays.equals(each, 0, key.length, key, 0, key.length))) {
            throw new CheatingException("in an opening of kind " + kind + ", a king or a sender lied");
        }
        return opened;
    }

    /**
     * Two unchecked rounds, whose result takes the part's place.
     *
     * @param announced takes in all that the kings said, for the caller to compare
     */
    long[] sum(Topic toKings, Topic fromKings, long[] part, LabelledHash announced) {
        for (int king : rounds.peers()) {
            rounds.send(king, toKings, Packing.bytes(part, start(part, king), length(part, king)));
        }
        int self = rounds.self();
        long[] own = Arrays.copyOfRange(part, start(part, self), start(part, self) + length(part, self));
        for (int peer : rounds.peers()) {
            WordArrays.xorInto(own, Packing.words(rounds.receive(peer, toKings, own.length * Long.BYTES)));
        }
        byte[] ownSums = Packing.bytes(own);
        rounds.peers().forEach(peer -> rounds.send(peer, fromKings, ownSums));
        for (int king : rounds.members()) {
            byte[] sums = king == self ? ownSums : rounds.receive(king, fromKings, length(part, king) * Long.BYTES);
            announced.with(sums);
            Packing.view(sums).get(part, start(part, king), length(part, king));
        }
        return part;
    }

    private int start(long[] words, int king) {
        return boundary(words, rounds.members().indexOf(king));
    }

    private int length(long[] words, int king) {
        return boundary(words, rounds.members().indexOf(king) + 1) - start(words, king);
    }

    private int boundary(long[] words, int index) {
        return (int) ((long) words.length * index / rounds.members().size());
    }
}
