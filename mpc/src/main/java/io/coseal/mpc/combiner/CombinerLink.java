package io.coseal.mpc.combiner;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Helper;
import java.util.Arrays;

/** A node's link to the combiner. In place of any message, a ruling may come. */
record CombinerLink(Links links) {
    /** Gives the run's identifier. The node with the lowest id tells the combiner of the run. */
    byte[] convene(CombinerTask task) {
        if (task.nodes().get(0) == links.self()) {
            send(Step.SUMMONS, Json.bytes(task));
        }
        send(Step.AGREEMENT, SignerLinks.digestOf(task));
        send(Step.SEEDS, Prg.freshBytes(LabelledHash.BYTES));
        return receive(Step.SEEDS, LabelledHash.BYTES);
    }

    /** Gives the body away, to be wiped once it has been sent. */
    void sendSecret(Topic topic, byte[] body) {
        links.send(Helper.COMBINER.id(), new Message(topic, body, true));
    }

    void send(Topic topic, byte[] body) {
        links.send(Helper.COMBINER.id(), new Message(topic, body));
    }

    byte[] receive(Topic topic, int length) {
        Message message = links.receive(Helper.COMBINER.id());
        if (message.topic() == Step.RULING) {
            throw AbortVerdict.read(message.body());
        }
        if (message.topic() != topic || message.body().length != length) {
            throw new CheatingException("the combiner sent a malformed message in place of its " + topic);
        }
        return message.body();
    }

    /** Wipes the bytes, which are a share. */
    int[] receiveResidues(Topic topic, int count) {
        byte[] bytes = receive(topic, count * Packing.RESIDUE_BYTES);
        try {
            return Packing.residues(bytes);
        } finally {
            Arrays.fill(bytes, (byte) 0);
        }
    }
}
