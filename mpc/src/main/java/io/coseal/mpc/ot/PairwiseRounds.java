package io.coseal.mpc.ot;

import io.coseal.mpc.engine.CoinToss;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.Secret;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One lane's rounds with each peer. It binds every coin and hash to the group and the lane, and to its place among them. */
final class PairwiseRounds {
    private final MessageRounds rounds;
    private final byte[] laneId;
    private long uses;

    PairwiseRounds(MessageRounds rounds, byte[] groupId, String lane) {
        this.rounds = rounds;
        laneId = LabelledHash.of("transfer lane").with(groupId).with(lane).digest();
    }

    int self() {
        return rounds.self();
    }

    NodeSet members() {
        return rounds.members();
    }

    /** Lists in this package follow this order, and a "peer" is an index into it. */
    NodeSet peers() {
        return rounds.peers();
    }

    <T> List<T> forEachPeer(IntFunction<T> function) {
        return IntStream.range(0, peers().size()).mapToObj(function).toList();
    }

    /** Sends each peer its own body, and gives the one of the same length from each. */
    List<byte[]> swap(Topic topic, IntFunction<byte[]> bodyFor) {
        List<Integer> lengths = forEachPeer(peer -> {
            byte[] body = bodyFor.apply(peer);
            rounds.send(peers().get(peer), topic, body);
            return body.length;
        });
        return forEachPeer(peer -> rounds.receive(peers().get(peer), topic, lengths.get(peer)));
    }

    /** A fresh seed for each pair, to which both have added, and which no other member knows. */
    List<byte[]> secretWithEachPeer() {
        List<byte[]> seeds = forEachPeer(peer -> Prg.freshBytes(LabelledHash.BYTES));
        peers().forEach(id ->
                rounds.sendSecret(id, Step.SEEDS, seeds.get(peers().indexOf(id)).clone()));
        for (int peer = 0; peer < seeds.size(); peer++) {
            try (Secret part = Secret.wrap(rounds.receive(peers().get(peer), Step.SEEDS, LabelledHash.BYTES))) {
                ByteArrays.xorIf(1, seeds.get(peer), part.bytes());
            }
        }
        return seeds;
    }

    /** Goes on only if every member received from each what this one did, and what this one sent. */
    void echo(String subject, byte[] sent, List<byte[]> received) {
        // Between two members there is no one to be told something else.
        if (received.size() > 1) {
            LabelledHash all = LabelledHash.of("pairwise echo").with(nextName());
            members().forEach(id -> all.with(id == self() ? sent : received.get(peers().indexOf(id))));
            rounds.echo(subject, all);
        }
    }

    /** Call it only once the messages that it tests have arrived. */
    byte[] coin() {
        return CoinToss.run(rounds, nextName());
    }

    Prg coinStream() {
        return new Prg(LabelledHash.of("coin stream").with(coin()));
    }

    /** The same at all members, and never the same twice. */
    byte[] nextName() {
        return LabelledHash.of("step").with(laneId).with(uses++).digest();
    }

    /** Names a step's side in which this member holds the values. */
    byte[] asHolder(byte[] step, int peer) {
        return pair(step, self(), peers().get(peer));
    }

    byte[] asVerifier(byte[] step, int peer) {
        return pair(step, peers().get(peer), self());
    }

    CheatingException cheated(int peer, String how) {
        return new CheatingException("node " + peers().get(peer) + " " + how);
    }

    private static byte[] pair(byte[] step, int holder, int verifier) {
        return LabelledHash.of("holder and verifier")
                .with(step)
                .with(holder)
                .with(verifier)
                .digest();
    }
}
