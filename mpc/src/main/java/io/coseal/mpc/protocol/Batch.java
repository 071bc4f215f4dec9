package io.coseal.mpc.protocol;

/** The preprocessing for some attempts that run side by side. Each attempt serves one message, once. */
public interface Batch {
    void wipe();
}
