package io.coseal.wire;

import java.util.List;
import java.util.Locale;

/**
 * What kind of key it is. This never changes.
 *
 * @param tolerance how many of its nodes may be compromised
 */
public record KeySpec(Algorithm algorithm, SigningMode mode, Purpose purpose, Trust trust, int tolerance) {
    public static final int LARGEST_TOLERANCE = 3;
    public static final int MOST_NODES = 7;

    public enum SigningMode {
        /** Nonces are shared ahead of time. Any verifier accepts the result, but the steps are not the standard's. */
        FAST,
        /** FIPS 204's own algorithms, all computed on shares. */
        STRICT;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public enum Purpose {
        /** Signs certificates, CRLs and OCSP responses, as its policy allows. */
        CA,
        /** Signs any bytes. */
        RAW;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public enum Trust {
        MAJORITY,
        /** Any T of N, with a provider of correlated randomness. It tolerates T − 1. */
        THRESHOLD;

        public int signers(int tolerance) {
            return this == MAJORITY ? 2 * tolerance + 1 : tolerance + 1;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public KeySpec {
        if (trust == Trust.THRESHOLD && (tolerance < 1 || tolerance >= MOST_NODES)) {
            throw Problem.INVALID.because("a threshold is from 2 to " + MOST_NODES + ", not " + (tolerance + 1));
        }
        if (trust == Trust.MAJORITY && (tolerance < 1 || tolerance > LARGEST_TOLERANCE)) {
            throw Problem.INVALID.because("a key tolerates 1 to 3 compromised nodes, not " + tolerance);
        }
    }

    public int signers() {
        return trust.signers(tolerance);
    }

    /** Both numbers, since "3 of 4" alone would promise safety against 2. */
    public String describeTrust(int nodes) {
        String counts = "any %d of %d nodes sign; safe against %d compromised node%s"
                .formatted(signers(), nodes, tolerance, tolerance == 1 ? "" : "s");
        if (trust == Trust.MAJORITY) {
            return counts;
        }
        return counts
                + " while the provider is honest. The provider must be up, and can expose the key by dealing wrongly or by colluding with one node"
                + (signers() == nodes ? ". Any one node can destroy the key" : "");
    }

    void requireEnough(List<Integer> nodes) {
        if (!nodes.equals(nodes.stream().distinct().sorted().toList())) {
            throw Problem.INVALID.because("list each node once, in rising order");
        }
        if (nodes.size() > MOST_NODES) {
            throw Problem.INVALID.because("a key has at most " + MOST_NODES + " nodes. Choose them with --nodes.");
        }
        if (nodes.size() < signers()) {
            throw Problem.INVALID.because(
                    "tolerating %d under %s takes %d nodes, but there are %d. Tolerate fewer, or use more nodes."
                            .formatted(tolerance, trust, signers(), nodes.size()));
        }
    }
}
