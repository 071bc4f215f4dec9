package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Who sends what in an opening. The members stand in a circle. A party gets shares from the t after it,
 * which with its own fix the polynomial. From each of the other t it gets a tag of that witness's
 * share, under a key that only the two of them hold. A wrong polynomial misses some honest share.
 */
final class RingTopology {
    private final MessageRounds rounds;
    private final List<Integer> sources = new ArrayList<>();
    private final List<Integer> witnesses = new ArrayList<>();
    private final List<Tagger> tagsOut = new ArrayList<>();
    private final List<Tagger> tagsIn = new ArrayList<>();

    RingTopology(MessageRounds rounds, Function<NodeSet, LabelledHash> seeds) {
        this.rounds = rounds;
        NodeSet members = rounds.members();
        int self = rounds.self();
        for (int distance = 1; distance < members.size(); distance++) {
            int peer = members.get((members.indexOf(self) + distance) % members.size());
            // Tags flow one way within a pair, so each key has one author.
            Tagger tagger = new Tagger(seeds.apply(NodeSet.of(self, peer)).with("tags"));
            boolean source = distance <= members.size() / 2;
            (source ? sources : witnesses).add(peer);
            (source ? tagsOut : tagsIn).add(tagger);
        }
    }

    int self() {
        return rounds.self();
    }

    /** The peers whose shares this party receives. They get its tags. */
    List<Integer> sources() {
        return sources;
    }

    /** The peers whose tags this party receives. They get its shares. */
    List<Integer> witnesses() {
        return witnesses;
    }

    /** Sends this party's messages, and gives the sources' shares in their order. */
    List<byte[]> exchange(Opening kind, byte[] share, Function<Tagger, byte[]> tag) {
        for (int witness : witnesses) {
            rounds.send(witness, kind, share);
        }
        for (int i = 0; i < sources.size(); i++) {
            rounds.send(sources.get(i), kind, tag.apply(tagsOut.get(i)));
        }
        List<byte[]> shares = new ArrayList<>(sources.size());
        for (int source : sources) {
            shares.add(rounds.receive(source, kind, share.length));
        }
        return shares;
    }

    /** Holds a witness's tag against the tag of the share that it should have. */
    void check(Opening kind, int witnessIndex, Function<Tagger, byte[]> expectedTag) {
        byte[] expected = expectedTag.apply(tagsIn.get(witnessIndex));
        int witness = witnesses.get(witnessIndex);
        if (!MessageDigest.isEqual(expected, rounds.receive(witness, kind, Ghash.BYTES))) {
            throw new CheatingException("in an opening of kind %s, the share of node %d does not fit those of %s"
                    .formatted(kind, witness, new NodeSet(sources).union(NodeSet.of(self()))));
        }
    }

    void wipe() {
        tagsOut.forEach(Tagger::wipe);
        tagsIn.forEach(Tagger::wipe);
    }
}
