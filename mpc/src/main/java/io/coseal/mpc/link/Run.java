package io.coseal.mpc.link;

/** One party's links for one task. A run has a few lanes, so that threads can work side by side. */
public interface Run extends AutoCloseable {
    int SIGNING = 0;
    int PREPROCESSING = 1;
    int LANES = 2;

    Links lane(int number);

    /** Tells the run that a lane has finished a step, and has passed every check on it. */
    default void completed(int lane) {}

    /** Leaves the run. Whoever waits on one of its lanes, here or at a peer, gets a {@link PeerLostException}. */
    @Override
    void close();
}
