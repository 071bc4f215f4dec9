package io.coseal.wire.statement;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * What kind of key it is. Only a reshare changes its trust model.
 *
 * @param tolerance how many of its nodes may be compromised
 * @param custody present if people hold the shares. The key's nodes are then the two that compute.
 */
public record KeySpec(
        Algorithm algorithm,
        SigningMode mode,
        Purpose purpose,
        TrustModel trust,
        int tolerance,
        Optional<CustodianCommittee> custody) {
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

    public KeySpec(Algorithm algorithm, SigningMode mode, Purpose purpose, TrustModel trust, int tolerance) {
        this(algorithm, mode, purpose, trust, tolerance, Optional.empty());
    }

    public KeySpec {
        if (custody.isPresent() != trust.isOffline() || (custody.isPresent() && tolerance != 1)) {
            throw Problem.INVALID.because("only a custodian key has custodians, and it has two computing nodes");
        }
        if (trust.helperSeesKey() && mode == SigningMode.STRICT) {
            throw Problem.INVALID.because("a combiner key signs in fast mode only. Leave out --mode.");
        }
        if (!trust.needsHonestMajority() && (tolerance < 1 || tolerance >= MOST_NODES)) {
            throw Problem.INVALID.because("a threshold is from 2 to " + MOST_NODES + ", not " + (tolerance + 1));
        }
        if (trust.usesObliviousTransfer() && tolerance >= Preprocessing.MOST_SIGNERS_WITHOUT_PROVIDER) {
            throw Problem.INVALID.because(
                    "without a provider, a threshold is from 2 to " + Preprocessing.MOST_SIGNERS_WITHOUT_PROVIDER
                            + ", not " + (tolerance + 1) + ". Lower it, add a provider, or use --trust majority.");
        }
        if (trust.needsHonestMajority() && (tolerance < 1 || tolerance > LARGEST_TOLERANCE)) {
            throw Problem.INVALID.because(
                    "a key tolerates 1 to " + LARGEST_TOLERANCE + " compromised nodes, not " + tolerance);
        }
    }

    public int signers() {
        return trust.signers(tolerance);
    }

    /** That release's commands and plugins fail on a list that holds any other key. */
    public boolean isKnownToFirstRelease() {
        return !trust.usesObliviousTransfer();
    }

    /** The same kind of key under the other's trust model. */
    public KeySpec withTrustOf(KeySpec other) {
        if (!trust.canMoveTo(other.trust)) {
            throw Problem.INVALID.because("a key moves only between majority and threshold, not from " + trust + " to "
                    + other.trust + ". Create a new key.");
        }
        return new KeySpec(algorithm, mode, purpose, other.trust, other.tolerance, other.custody);
    }

    /** The model under which this key's signers deal it to the next. A key that leaves its provider need not trust it once more. */
    public TrustModel trustInDealingTo(KeySpec next) {
        boolean alone = next.trust.usesObliviousTransfer() && signers() <= Preprocessing.MOST_SIGNERS_WITHOUT_PROVIDER;
        return alone ? trust.with(Preprocessing.NODES) : trust;
    }

    /** Both numbers, since "3 of 4" alone would promise safety against 2. */
    public String describeTrust(int nodes) {
        if (custody.isPresent()) {
            return custody.get().describe(trust.helper().isPresent());
        }
        String counts = "any %d of %d nodes sign; safe against %d compromised node%s"
                .formatted(signers(), nodes, tolerance, tolerance == 1 ? "" : "s");
        return counts
                + trust.helper()
                        .map(Helper::describeTrust)
                        .orElse(trust.usesObliviousTransfer() ? ", with no provider" : "")
                + (signers() == nodes && !trust.needsHonestMajority() ? ". Any one node can destroy the key" : "");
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
