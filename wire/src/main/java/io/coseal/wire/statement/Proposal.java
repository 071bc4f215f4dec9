package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.policy.Policy;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/**
 * An administrative act, which nodes carry out only when a quorum of administrators has signed it.
 *
 * @param key empty for an act on the whole cluster
 * @param epoch of the key; 0 if there is none yet
 * @param sequence must be above that of the last act that changed the same thing. It is the proposer's
 *     clock in milliseconds, so administrators need no shared counter.
 */
@TypeTag("Proposal")
public record Proposal(Bytes cluster, Optional<String> key, long epoch, long sequence, Instant expires, Act act)
        implements Statement {
    public static final Duration LIFETIME = Duration.ofDays(7);

    private static final AtomicLong LAST_SEQUENCE = new AtomicLong();

    public Proposal {
        key.ifPresent(name -> Text.requireName("a key", name));
        if (key.isPresent()
                == (act instanceof Act.ClearQuarantine
                        || act instanceof Act.SetRoster
                        || act.setting().isPresent())) {
            throw Problem.INVALID.because("an act names a key, unless it is about the whole cluster");
        }
    }

    public static Proposal of(Bytes cluster, Optional<String> key, long epoch, Act act, Instant now) {
        // One that is far ahead was made while the clock was wrong, and must not date all later ones in the future.
        long latest = now.plus(CLOCK_SKEW).toEpochMilli();
        long sequence = LAST_SEQUENCE.updateAndGet(last -> Math.max(last < latest ? last + 1 : 0, now.toEpochMilli()));
        return new Proposal(cluster, key, epoch, sequence, now.plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS), act);
    }

    /** One that is dated ahead would overtake acts that are approved after it. */
    public void requireTimely(Instant now) {
        Statement.requireUnexpired("approval", expires, LIFETIME, now);
        if (sequence > now.plus(CLOCK_SKEW).toEpochMilli()) {
            throw Problem.REFUSED.because("the approval is dated in the future. Check the clocks.");
        }
    }

    /** Whether the approval itself is all that comes of it, for now. */
    public boolean needsNoNodeYet() {
        return act instanceof Act.AdoptCa
                || (act instanceof Act.CreateKey order && order.imported().isPresent());
    }

    public boolean asks(String ofKey, Act wanted) {
        return key.equals(Optional.of(ofKey)) && act.equals(wanted);
    }

    /** The CA that this makes, with its key. */
    public Optional<Act.NewCa> newCa() {
        if (act instanceof Act.AdoptCa adoption) {
            return Optional.of(new Act.NewCa(adoption.name(), key.orElseThrow()));
        }
        return act instanceof Act.SignForCa signing ? signing.newCa() : Optional.empty();
    }

    /** The policy that this sets, if it sets one. */
    public Optional<Policy> policy() {
        if (act instanceof Act.CreateKey creation) {
            return creation.policy();
        }
        if (act instanceof Act.Reshare move) {
            return move.policy();
        }
        return act instanceof Act.SetPolicy change ? Optional.of(change.policy()) : Optional.empty();
    }

    public static Proposal on(KeyRecord key, Act act, Instant now) {
        return of(key.cluster(), Optional.of(key.name()), key.epoch().number(), act, now);
    }

    public static CosealException overtaken() {
        return Problem.CONFLICT.because("a later act has overtaken this approval. Propose it again.");
    }
}
