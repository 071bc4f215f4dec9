package io.coseal.core;

/** Holds a secret that it can overwrite. */
public interface Wipeable {
    void wipe();
}
