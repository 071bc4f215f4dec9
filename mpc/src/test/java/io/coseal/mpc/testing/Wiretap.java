package io.coseal.mpc.testing;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Links that note what their party sends, and may alter it. */
public final class Wiretap implements Links {
    /** Decides what is really sent. */
    public interface Tamper {
        Tamper NONE = (index, to, message) -> message;

        /** @param index how many messages this party has sent before */
        Message apply(int index, int to, Message message);
    }

    public record Sent(int to, Topic topic, int length) {}

    private final Links links;
    private final Tamper tamper;
    private final List<Sent> sent = new ArrayList<>();

    public Wiretap(Links links, Tamper tamper) {
        this.links = links;
        this.tamper = tamper;
    }

    /** Taps each lane of a run. */
    public static Run around(Run run, Tamper tamper) {
        List<Wiretap> lanes = IntStream.range(0, Run.LANES)
                .mapToObj(lane -> new Wiretap(run.lane(lane), tamper))
                .toList();
        return new Run() {
            @Override
            public Links lane(int number) {
                return lanes.get(number);
            }

            @Override
            public void close() {
                run.close();
            }
        };
    }

    public static Message flip(Message message, int bit) {
        byte[] body = message.body().clone();
        body[bit / 8] ^= (byte) (1 << bit % 8);
        return new Message(message.topic(), body);
    }

    /** Adds 1 to one of the message's values mod q. A flipped bit could take it out of range. */
    public static Message shift(Message message, int place) {
        int[] values = Packing.residues(message.body());
        values[place] = Field.add(values[place], 1);
        return new Message(message.topic(), Packing.bytes(values));
    }

    public List<Sent> sent() {
        return sent;
    }

    @Override
    public int self() {
        return links.self();
    }

    @Override
    public void send(int to, Message message) {
        int index = sent.size();
        sent.add(new Sent(to, message.topic(), message.body().length));
        links.send(to, tamper.apply(index, to, message));
    }

    @Override
    public CompletableFuture<byte[]> askProvider(byte[] request) {
        return links.askProvider(request);
    }

    @Override
    public Message receive(int from) {
        return links.receive(from);
    }
}
