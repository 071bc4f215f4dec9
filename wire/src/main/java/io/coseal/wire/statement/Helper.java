package io.coseal.wire.statement;

import java.util.Locale;

/** A server that holds no share, but that some trust models need and must trust. Its id is one that no node has. */
public enum Helper {
    PROVIDER(
            999,
            false,
            "The provider must be up, and can expose the key by dealing wrongly or by colluding with one node"),
    COMBINER(998, true, "The combiner must be up, and CAN COMPUTE THE KEY");

    private final int id;
    private final boolean seesKey;
    private final String warning;

    Helper(int id, boolean seesKey, String warning) {
        this.id = id;
        this.seesKey = seesKey;
        this.warning = warning;
    }

    public int id() {
        return id;
    }

    /** One that does also deals the key, and can name a node that cheats. */
    public boolean seesKey() {
        return seesKey;
    }

    String describeTrust() {
        return " while the " + this + " is honest. " + warning;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
