package io.coseal.mpc.combiner;

import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.Deadline;
import io.coseal.wire.json.Json;
import java.util.Arrays;
import java.util.List;

/** The combiner's links to the nodes of a run. Whoever sends it a malformed message is named for that. */
final class SignerLinks {
    private final Links links;
    private final NodeSet nodes;

    SignerLinks(Links links, NodeSet nodes) {
        this.links = links;
        this.nodes = nodes;
    }

    static byte[] digestOf(CombinerTask task) {
        return LabelledHash.of("summons")
                .with(MessageRounds.PROTOCOL_VERSION)
                .with(Json.bytes(task))
                .digest();
    }

    static CheatingException named(int node, String what) {
        return new CheatingException("node " + node + " " + what, NodeSet.of(node));
    }

    NodeSet nodes() {
        return nodes;
    }

    /** Gives the run's identifier, which mixes fresh randomness from everyone. */
    byte[] convene(CombinerTask task) {
        try {
            requireSame(gather(Step.AGREEMENT, LabelledHash.BYTES), digestOf(task), "the key, epoch or signing set");
        } catch (CheatingException e) {
            // Until all have agreed on it, the run may be the summoner's invention, and others' messages lost.
            throw new DisagreementException("a node is not at the start of this run");
        }
        LabelledHash mixed =
                LabelledHash.of("combiner run").with(digestOf(task)).with(Prg.freshBytes(LabelledHash.BYTES));
        gather(Step.SEEDS, LabelledHash.BYTES).forEach(mixed::with);
        byte[] id = mixed.digest();
        announce(Step.SEEDS, id);
        return id;
    }

    /** The service can tell nodes different things, so this accuses no one. */
    static void requireSame(List<byte[]> said, byte[] expected, String subject) {
        if (!said.stream().allMatch(each -> Arrays.equals(each, expected))) {
            throw new DisagreementException("the nodes disagree on " + subject);
        }
    }

    void awaitAny() {
        links.awaitAny();
    }

    byte[] receive(int node, Topic topic, int length) {
        return bodyOf(node, links.receive(node), topic, length);
    }

    byte[] receiveBy(Deadline deadline, int node, Topic topic, int length) {
        return bodyOf(node, links.receive(node, deadline.remaining()), topic, length);
    }

    List<byte[]> gather(Topic topic, int length) {
        return nodes.ids().stream().map(node -> receive(node, topic, length)).toList();
    }

    /** Wipes the bytes. */
    static int[] residues(int node, byte[] bytes) {
        try {
            return Packing.residues(bytes);
        } catch (CheatingException e) {
            throw named(node, "sent a value that is not below q");
        } finally {
            Arrays.fill(bytes, (byte) 0);
        }
    }

    int[] receiveResidues(int node, Topic topic, int count) {
        return residues(node, receive(node, topic, count * Packing.RESIDUE_BYTES));
    }

    List<int[]> gatherResidues(Topic topic, int count, WipeScope scratch) {
        return nodes.ids().stream()
                .map(node -> scratch.add(receiveResidues(node, topic, count)))
                .toList();
    }

    void send(int node, Topic topic, byte[] body) {
        links.send(node, new Message(topic, body));
    }

    /** Gives the body away, to be wiped once it has been sent. */
    void sendSecret(int node, Topic topic, byte[] body) {
        links.send(node, new Message(topic, body, true));
    }

    void announce(Topic topic, byte[] body) {
        nodes.forEach(node -> send(node, topic, body));
    }

    void rule(AbortException cause) {
        announce(Step.RULING, Json.bytes(AbortVerdict.of(cause)));
    }

    private static byte[] bodyOf(int node, Message message, Topic topic, int length) {
        if (!message.topic().equals(topic) || message.body().length != length) {
            throw named(node, "sent a malformed message in place of its " + topic);
        }
        return message.body();
    }
}
