package io.coseal.node.acme;

import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/** Invariant "nodes check the proof": looks at a challenge from this node's own place, as the administrators' policy says. */
public final class ChallengeValidator {
    /** Leaves most of a node's places for calls to signing. */
    public static final int MOST_AT_ONCE = 8;

    private static final Duration LONGEST = Duration.ofSeconds(10);

    private final Semaphore places = new Semaphore(MOST_AT_ONCE);
    private final LocalIdentity local;
    private final Function<String, Optional<AcmePolicy>> policies;
    private final Clock clock;

    /** @param policies by a CA's name */
    public ChallengeValidator(LocalIdentity local, Function<String, Optional<AcmePolicy>> policies, Clock clock) {
        this.local = local;
        this.policies = policies;
        this.clock = clock;
    }

    /** @throws UnmetChallenge unless this node sees it met */
    public Signed validate(String ca, AcmeChallenge challenge, Instant expires) {
        AcmePolicy policy = policies.apply(ca).orElseThrow(() -> notEnabled(ca));
        Statement.requireUnexpired("validation", expires, Statement.Validation.LIFETIME, clock.instant());
        if (!places.tryAcquire()) {
            throw Problem.BUSY.because("it is looking at " + MOST_AT_ONCE + " challenges already. Try again later.");
        }
        try {
            require(challenge, policy, Deadline.after(LONGEST));
        } finally {
            places.release();
        }
        return local.sign(new Statement.Validation(local.roster().cluster(), ca, policy.digest(), challenge, expires));
    }

    public static CosealException notEnabled(String ca) {
        return Problem.REFUSED.because(
                "the administrators have not enabled ACME for CA " + Text.brief(ca) + ". See 'coseal acme enable'.");
    }

    static void require(AcmeChallenge challenge, AcmePolicy policy, Deadline end) {
        DnsLookup dns = DnsLookup.of(policy, end);
        GuardedConnector connector = new GuardedConnector(NetworkGuard.of(policy), dns, end);
        switch (challenge.method()) {
            case HTTP -> new HttpChallenge(policy, connector).require(challenge);
            case TLS_ALPN -> new TlsAlpnChallenge(policy, connector).require(challenge);
            default -> requireInDns(challenge, dns);
        }
        if (challenge.identifier().type() == Identifier.Type.DNS) {
            policy.caaIdentity().ifPresent(identity -> CaaCheck.require(challenge.identifier(), identity, dns));
        }
    }

    /** dns-01, RFC 8555 §8.4. */
    private static void requireInDns(AcmeChallenge challenge, DnsLookup dns) {
        String name =
                "_acme-challenge." + challenge.identifier().withoutWildcard().value();
        if (!dns.textsAt(name)
                .contains(Base64.getUrlEncoder()
                        .withoutPadding()
                        .encodeToString(challenge.keyAuthorizationDigest().toArray()))) {
            throw new UnmetChallenge(
                    AcmeChallenge.Fault.INCORRECT_RESPONSE,
                    name + " has no TXT record with this account's key authorization");
        }
    }
}
