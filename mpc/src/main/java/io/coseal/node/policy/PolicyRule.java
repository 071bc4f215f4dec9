package io.coseal.node.policy;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;

/** The rules that a refusal can name. Most are fields of the {@link Policy}. */
public enum PolicyRule {
    FORMAT("format"),
    APPROVAL("approval"),
    ISSUER("issuer"),
    REQUESTERS("requesters"),
    NAMES("permittedNames"),
    EXCLUDED_NAMES("excludedNames"),
    DIRECTORY_NAMES("directoryNames"),
    RESPONDERS("respondersForRequesters"),
    POLICY_OIDS("policyOids"),
    URLS("urls"),
    VALIDITY("longestValidityDays"),
    RESPONDER_VALIDITY("longestResponderDays"),
    STATUS_VALIDITY("longestStatusDays"),
    OPEN_ENDED_OCSP("openEndedOcsp"),
    KEY_TYPES("keyTypes"),
    RSA_BITS("smallestRsaBits"),
    KEY_USAGES("keyUsages"),
    EXTENDED_KEY_USAGES("extendedKeyUsages"),
    EXTENSIONS("otherExtensions"),
    RATE("signaturesPerMinute"),
    PROOF("proof");

    private final String label;

    PolicyRule(String label) {
        this.label = label;
    }

    public void require(boolean condition, String complaint) {
        if (!condition) {
            throw broken(complaint);
        }
    }

    /** The period must start about now, so that periods cannot be stacked into the future or the past. */
    void requirePeriod(Date start, Date end, int longestDays, Instant now) {
        require(!end.toInstant().isBefore(start.toInstant()), "the period ends before it starts");
        require(
                start.toInstant().isAfter(now.minus(Policy.LONGEST_BACKDATING)),
                "the period starts more than a day ago");
        Instant earliest = start.toInstant().isBefore(now) ? start.toInstant() : now;
        Instant latestEnd = earliest.plus(Duration.ofDays(longestDays)).plus(Statement.CLOCK_SKEW);
        require(!end.toInstant().isAfter(latestEnd), "it would be valid for more than " + longestDays + " days");
    }

    CosealException broken(String complaint) {
        return (this == RATE ? Problem.BUSY : Problem.REFUSED).because("policy rule \"" + label + "\": " + complaint);
    }
}
