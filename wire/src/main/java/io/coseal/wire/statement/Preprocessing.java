package io.coseal.wire.statement;

import java.time.Duration;
import java.util.Locale;

/** Who makes the random values that a key on the threshold engine uses up. */
public enum Preprocessing {
    PROVIDER,
    /** The signers themselves, by oblivious transfer. */
    NODES;

    /** Each signer's work grows faster than the number of its peers. */
    public static final int MOST_SIGNERS_WITHOUT_PROVIDER = 5;

    /** How long the service tries for a signature whose preprocessing the nodes make. A node serves a request for ten minutes. */
    public static final Duration LONGEST_SIGNING = Duration.ofMinutes(9);

    /** How long a client waits for one. */
    public static final Duration CLIENT_DEADLINE = LONGEST_SIGNING.plusMinutes(1);

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
