package io.coseal.mpc.link;

/** The closed list of what may be opened. Every opening names its kind, on the wire too. */
public enum Opening implements Topic {
    /** A value under a fresh uniform mask. */
    MASKED,
    COIN,
    /** A value that is known in advance, or masked, unless someone cheated. */
    CHECK,
    /** Preprocessing that is spent on checking other preprocessing. */
    SACRIFICE,
    /** Which fresh sampling candidates are thrown away, and bits of theirs that go unused. */
    DISCARD_FLAGS,
    /** t. */
    PUBLIC_KEY,
    /** w1, in {@code fast} mode. */
    COMMITMENT,
    /** One bit for each attempt: whether it passed all of its checks. */
    VERDICT,
    /** The secret-dependent part of a signature, for an accepted attempt. */
    RESPONSE;

    @Override
    @SuppressWarnings("EnumOrdinal") // A test pins the codes.
    public int code() {
        return FIRST_OPENING + ordinal();
    }
}
