package io.coseal.wire.statement;

import java.util.Locale;

/** Who makes the random values that a key on the threshold engine uses up. */
public enum Preprocessing {
    PROVIDER,
    /** The signers themselves, by oblivious transfer. */
    NODES;

    /** Each signer's work grows faster than the number of its peers. */
    public static final int MOST_SIGNERS_WITHOUT_PROVIDER = 5;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
