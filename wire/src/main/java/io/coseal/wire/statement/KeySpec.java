package io.coseal.wire.statement;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What kind of key it is. Only a reshare changes its trust model.
 *
 * @param tolerance how many of its nodes may be compromised
 * @param custody present if people hold the shares. The key's nodes are then the two that compute.
 */
public record KeySpec(
        Algorithm algorithm, SigningMode mode, Purpose purpose, Trust trust, int tolerance, Optional<Custody> custody) {
    public static final int MOST_NODES = 63;

    private static final int LARGEST_TOLERANCE = MOST_NODES / 2;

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
        THRESHOLD,
        /** Custodians lend their shares to two nodes, which sign once as under {@link #THRESHOLD}. */
        CUSTODIAN,
        /** Any T of N, with a combiner that can compute the key. */
        COMBINER;

        public boolean needsProvider() {
            return this == THRESHOLD || this == CUSTODIAN;
        }

        public int signers(int tolerance) {
            return this == MAJORITY ? 2 * tolerance + 1 : tolerance + 1;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public KeySpec(Algorithm algorithm, SigningMode mode, Purpose purpose, Trust trust, int tolerance) {
        this(algorithm, mode, purpose, trust, tolerance, Optional.empty());
    }

    public KeySpec {
        if (custody.isPresent() != (trust == Trust.CUSTODIAN) || (custody.isPresent() && tolerance != 1)) {
            throw Problem.INVALID.because("only a custodian key has custodians, and it has two computing nodes");
        }
        if (trust == Trust.COMBINER && mode == SigningMode.STRICT) {
            throw Problem.INVALID.because("a combiner key signs in fast mode only. Leave out --mode.");
        }
        if (trust != Trust.MAJORITY && (tolerance < 1 || tolerance >= MOST_NODES)) {
            throw Problem.INVALID.because("a threshold is from 2 to " + MOST_NODES + ", not " + (tolerance + 1));
        }
        if (trust == Trust.MAJORITY && (tolerance < 1 || tolerance > LARGEST_TOLERANCE)) {
            throw Problem.INVALID.because(
                    "a key tolerates 1 to " + LARGEST_TOLERANCE + " compromised nodes, not " + tolerance);
        }
    }

    public int signers() {
        return trust.signers(tolerance);
    }

    /** The same kind of key under the other's trust model. */
    public KeySpec withTrustOf(KeySpec other) {
        boolean bothOnEngines =
                Stream.of(trust, other.trust).allMatch(model -> model == Trust.MAJORITY || model == Trust.THRESHOLD);
        if (trust != other.trust && !bothOnEngines) {
            throw Problem.INVALID.because("a key moves only between majority and threshold, not from " + trust + " to "
                    + other.trust + ". Create a new key.");
        }
        return new KeySpec(algorithm, mode, purpose, other.trust, other.tolerance, other.custody);
    }

    /** Both numbers, since "3 of 4" alone would promise safety against 2. */
    public String describeTrust(int nodes) {
        if (custody.isPresent()) {
            return custody.get().describe();
        }
        String counts = "any %d of %d nodes sign; safe against %d compromised node%s"
                .formatted(signers(), nodes, tolerance, tolerance == 1 ? "" : "s");
        if (trust == Trust.MAJORITY) {
            return counts;
        }
        return counts
                + (trust == Trust.COMBINER
                        ? " while the combiner is honest. The combiner must be up, and CAN COMPUTE THE KEY"
                        : " while the provider is honest. The provider must be up, and can expose the key by dealing wrongly or by colluding with one node")
                + (signers() == nodes ? ". Any one node can destroy the key" : "");
    }

    void requireEnough(List<Integer> nodes) {
        if (!nodes.equals(nodes.stream().distinct().sorted().toList())) {
            throw Problem.INVALID.because("list each node once, in rising order");
        }
        if (custody.isPresent() && nodes.size() != signers()) {
            throw Problem.INVALID.because("a custodian key has exactly two computing nodes. Choose them with --nodes.");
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
