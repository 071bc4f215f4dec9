package io.coseal.mpc.threshold;

import io.coseal.mpc.link.PeerLostException;

/** Invariant "active security": a group runs one MAC check at a time, or a key that leaks in one could be used to pass another. */
final class MacCheckLock {
    private boolean taken;
    private boolean ended;

    synchronized void take() {
        try {
            while (taken && !ended) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            ended = true;
        }
        if (ended) {
            throw new PeerLostException("the group has ended");
        }
        taken = true;
    }

    synchronized void release() {
        taken = false;
        notifyAll();
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }
}
