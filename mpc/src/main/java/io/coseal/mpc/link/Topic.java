package io.coseal.mpc.link;

import java.util.Optional;

/** What a message is for. Its code goes on the wire, so new constants go at the end of their enum. */
public sealed interface Topic permits Step, Opening {
    int FIRST_OPENING = 64;

    int code();

    static Optional<Topic> ofCode(int code) {
        Topic[] topics = code < FIRST_OPENING ? Step.values() : Opening.values();
        int index = code < FIRST_OPENING ? code : code - FIRST_OPENING;
        return index >= 0 && index < topics.length ? Optional.of(topics[index]) : Optional.empty();
    }
}
