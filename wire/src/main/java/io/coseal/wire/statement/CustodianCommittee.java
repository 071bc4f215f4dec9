package io.coseal.wire.statement;

import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * The people who hold a key. Each one's point in the sharing is their place in the list, from 1.
 *
 * @param threshold how many of them must answer
 * @param windowSeconds how long they have for that
 */
public record CustodianCommittee(List<PublicIdentity> custodians, int threshold, long windowSeconds) {
    public static final Duration USUAL_WINDOW = Duration.ofDays(1);

    public CustodianCommittee {
        if (custodians.stream().map(PublicIdentity::name).distinct().count() != custodians.size()
                || custodians.stream().map(PublicIdentity::publicKey).distinct().count() != custodians.size()) {
            throw Problem.INVALID.because("list each custodian once");
        }
        if (threshold < 2 || threshold > custodians.size() || custodians.size() > KeySpec.MOST_NODES) {
            throw Problem.INVALID.because(
                    "a key has 2 to %d custodians, and a threshold from 2 to all of them, not %d of %d. Add custodians with 'coseal identity custodian'."
                            .formatted(KeySpec.MOST_NODES, threshold, custodians.size()));
        }
        if (windowSeconds < 1 || windowSeconds > Proposal.LIFETIME.toSeconds()) {
            throw Problem.INVALID.because("a window lasts at most " + Proposal.LIFETIME.toDays() + " days");
        }
    }

    public List<String> names() {
        return custodians.stream().map(PublicIdentity::name).toList();
    }

    public int pointOf(PublicIdentity custodian) {
        return custodians.indexOf(custodian) + 1;
    }

    public Duration window() {
        return Duration.ofSeconds(windowSeconds);
    }

    String describe(boolean withProvider) {
        return "any %d of %d custodians (%s) answer within %s, and both computing nodes sign; safe against %d compromised custodian%s while one of those nodes %s%s"
                .formatted(
                        threshold,
                        custodians.size(),
                        String.join(", ", names()),
                        window().toString().substring(2).toLowerCase(Locale.ROOT),
                        threshold - 1,
                        threshold == 2 ? "" : "s",
                        withProvider ? "and the provider are honest" : "is honest, with no provider",
                        threshold == custodians.size() ? ". Any one custodian can destroy the key" : "");
    }
}
