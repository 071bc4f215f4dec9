package io.coseal.mpc.link;

import java.security.MessageDigest;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Rounds of messages among fixed members. Each message must have the topic and length that the protocol expects. */
public final class MessageRounds {
    /** Rises when the messages change. Parties of different versions then disagree, and none is taken for a cheater. */
    public static final int PROTOCOL_VERSION = 3;

    private final Links links;
    private final NodeSet members;
    private final NodeSet peers;

    public MessageRounds(Links links, NodeSet members) {
        if (!members.contains(links.self())) {
            throw new IllegalArgumentException("node " + links.self() + " is not one of " + members);
        }
        this.links = links;
        this.members = members;
        this.peers = members.without(links.self());
    }

    /** Carries on over the same links with some of the members. */
    public MessageRounds among(NodeSet some) {
        return new MessageRounds(links, some);
    }

    public int self() {
        return links.self();
    }

    public NodeSet members() {
        return members;
    }

    public NodeSet peers() {
        return peers;
    }

    public void send(int to, Topic topic, byte[] body) {
        links.send(to, new Message(topic, body));
    }

    /** Gives the body away, to be wiped once it has been sent. */
    public void sendSecret(int to, Topic topic, byte[] body) {
        links.send(to, new Message(topic, body, true));
    }

    public byte[] receive(int from, Topic topic, int length) {
        Message message = links.receive(from);
        if (!message.topic().equals(topic) || message.body().length != length) {
            throw new CheatingException("node %d sent %d bytes of %s in place of %d bytes of %s"
                    .formatted(from, message.body().length, message.topic(), length, topic));
        }
        return message.body();
    }

    /** Sends one body to all, and gives every member's, this party's too, in the members' order. */
    public List<byte[]> exchange(Topic topic, byte[] body) {
        return scatter(topic, Collections.nCopies(members.size(), body));
    }

    /** The same with a body for each member, all of one length. */
    public List<byte[]> scatter(Topic topic, List<byte[]> bodies) {
        byte[] own = bodies.get(members.indexOf(self()));
        peers.forEach(peer -> send(peer, topic, bodies.get(members.indexOf(peer))));
        return members.ids().stream()
                .map(id -> id == self() ? own : receive(id, topic, own.length))
                .toList();
    }

    /** Goes on only if every member was asked to do the same thing. One that is at another step was not. */
    public void agree(String subject, LabelledHash task) {
        atFirstStep(subject, () -> differing(Step.AGREEMENT, task.with(PROTOCOL_VERSION)))
                .ifPresent(peer -> {
                    throw new DisagreementException("nodes " + self() + " and " + peer + " disagree on " + subject
                            + ", or run different versions of Coseal");
                });
    }

    /** For a round before any agreement. The service can put a member at another step, so that accuses no node. */
    public <T> T atFirstStep(String subject, Supplier<T> round) {
        try {
            return round.get();
        } catch (CheatingException e) {
            throw new DisagreementException("in agreeing on " + subject + ", " + e.getMessage());
        }
    }

    /** Goes on only if every member received the same thing. */
    public void echo(String subject, LabelledHash received) {
        differing(Step.ECHO, received).ifPresent(peer -> {
            throw new CheatingException("nodes " + self() + " and " + peer + " received different " + subject);
        });
    }

    private OptionalInt differing(Step step, LabelledHash binding) {
        byte[] own = binding.with(members).digest();
        List<byte[]> all = exchange(step, own);
        return IntStream.range(0, all.size())
                .filter(i -> !MessageDigest.isEqual(own, all.get(i)))
                .map(members::get)
                .findFirst();
    }
}
