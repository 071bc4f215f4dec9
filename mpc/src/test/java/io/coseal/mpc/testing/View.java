package io.coseal.mpc.testing;

import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;

/** All that one party received in a run, and how the run ended for it. Either the result or the failure is null. */
public record View<T>(int id, T result, Throwable failure, List<Received> received) {
    public record Received(int from, Topic topic, byte[] body) {}

    /** Gives each member's view, in the members' order. */
    public static <T> List<View<T>> of(NodeSet members, Function<Links, T> party) {
        Map<Integer, List<Received>> logs = new ConcurrentHashMap<>();
        return Simulation.withCheater(
                        members,
                        0,
                        Wiretap.Tamper.NONE,
                        links -> party.apply(hearing(links, (from, message) -> {
                            logs.computeIfAbsent(links.self(), id -> new ArrayList<>())
                                    .add(new Received(
                                            from,
                                            message.topic(),
                                            message.body().clone()));
                            return message;
                        })))
                .stream()
                .map(end -> new View<>(end.id(), end.result(), end.failure(), logs.getOrDefault(end.id(), List.of())))
                .toList();
    }

    /** Links whose party gets what the function makes of each sender and message. */
    public static Links hearing(Links links, BiFunction<Integer, Message, Message> heard) {
        return new ForwardingLinks(links) {

            @Override
            public Message receive(int from) {
                return heard.apply(from, links.receive(from));
            }

            @Override
            public CompletableFuture<byte[]> askProvider(byte[] request) {
                return links.askProvider(request);
            }
        };
    }

    public List<byte[]> bodies(int from, Topic topic) {
        return received.stream()
                .filter(message -> message.from == from && message.topic == topic)
                .map(Received::body)
                .toList();
    }
}
