package io.coseal.mpc.link;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One party's private, authenticated, ordered channels to the other parties of a run. One thread uses them. */
public interface Links {
    int self();

    /** The caller must not change the message's body afterwards. */
    void send(int to, Message message);

    /**
     * Waits for that party's next message.
     *
     * @throws PeerLostException if it does not come in time, or the run has ended
     */
    Message receive(int from);

    /** The same, but sooner out of patience. */
    default Message receive(int from, Duration patience) {
        return receive(from);
    }

    /** Waits, however long, until some party has sent a message or the run has ended. */
    default void awaitAny() {}

    /** Sends a request to the provider. The answer fails if there is none. */
    default CompletableFuture<byte[]> askProvider(byte[] request) {
        return CompletableFuture.failedFuture(new PeerLostException("there is no provider"));
    }
}
