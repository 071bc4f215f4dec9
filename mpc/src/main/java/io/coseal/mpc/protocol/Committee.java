package io.coseal.mpc.protocol;

import io.coseal.mpc.link.Members;

/**
 * The holders of a key in one epoch.
 *
 * @param tolerance t: how many of them may be compromised, and the degree of the sharing
 */
public record Committee(Members members, int tolerance) {
    public Committee {
        if (tolerance < 1 || members.size() < 2 * tolerance + 1) {
            throw new IllegalArgumentException(members.size() + " nodes cannot tolerate " + tolerance);
        }
    }

    public int signers() {
        return 2 * tolerance + 1;
    }

    public Members firstSigningSet() {
        return members.first(signers());
    }
}
