package io.coseal.mpc.engine;

import io.coseal.mpc.link.Links;

/** The secrets that one signing set's engines have in common. Shares pass freely between those engines. */
public interface EngineGroup {
    /** The lane whose rounds a requester waits for. On others, an engine may take more rounds to do less work. */
    String ONLINE_LANE = "signing";

    /** Mixes fresh randomness from every member. */
    byte[] id();

    /** @param lane names one thread's work. Each lane needs links of its own, and is given out once. */
    Engine engine(Links links, String lane);

    /** After this, no further engine can be made. */
    void wipe();

    /** For a task that has one lane. */
    default Engine only(Links links) {
        try {
            return engine(links, "only");
        } finally {
            wipe();
        }
    }
}
