package io.coseal.mpc.testing;

import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Topic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Links to make-believe peers, which answer each message with a function of it. One party can then run alone. */
public final class Mirror implements Links {
    private final int self;
    private final BiFunction<Integer, Message, Message> answer;
    private final Map<Integer, Deque<Message>> unanswered = new HashMap<>();
    private final List<Message> sent = new ArrayList<>();

    /** @param answer from the peer's id and the message that it was sent */
    public Mirror(int self, BiFunction<Integer, Message, Message> answer) {
        this.self = self;
        this.answer = answer;
    }

    /** Its peers say just what it says. */
    public Mirror(int self) {
        this(self, (peer, message) -> message);
    }

    public List<byte[]> sent(Topic topic) {
        return sent.stream()
                .filter(message -> message.topic() == topic)
                .map(Message::body)
                .toList();
    }

    @Override
    public int self() {
        return self;
    }

    @Override
    public void send(int to, Message message) {
        sent.add(new Message(message.topic(), message.body().clone()));
        unanswered
                .computeIfAbsent(to, peer -> new ArrayDeque<>())
                .add(new Message(message.topic(), message.body().clone()));
    }

    @Override
    public Message receive(int from) {
        return answer.apply(from, unanswered.get(from).remove());
    }
}
