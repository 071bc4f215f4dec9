package io.coseal.node.sitting;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One task for a key's custodians. Its digest binds their answers to the key, the epoch, the expiry and the very
 * bytes to be signed, and so to μ.
 *
 * @param base the epoch whose shares are lent; empty when the key is to be made
 */
public record Sitting(Bytes cluster, Bytes nonce, Instant expires, Optional<HeldKey> base, Task business) {
    public static final int LARGEST_MESSAGE = 512 << 10;

    private static final int ID_DIGITS = 32;

    public sealed interface Task {}

    @TypeTag("Signature")
    public record Signature(Signed request, Optional<Signed> approval, Bytes message) implements Task {
        public Signature {
            if (message.length() > LARGEST_MESSAGE) {
                throw Problem.TOO_LARGE.because(
                        "custodians sign at most 512 KiB. For a larger file, use --external-mu.");
            }
        }
    }

    /** Creates the key, or refreshes or moves it. */
    @TypeTag("NewEpoch")
    public record NewEpoch(Signed approval, long number, Instant time) implements Task {
        Proposal proposal() {
            return approval.unverified(Proposal.class);
        }
    }

    public Sitting {
        boolean creation =
                business instanceof NewEpoch epoch && epoch.proposal().act() instanceof Act.CreateKey;
        if (creation == base.isPresent()) {
            throw Problem.INVALID.because("a sitting names an epoch, unless it creates the key");
        }
    }

    /** It lasts for the key's window, but no longer than its approval. */
    public static Sitting of(Roster roster, Optional<HeldKey> base, Task business, Instant now) {
        Instant end = now.truncatedTo(ChronoUnit.SECONDS).plus(window(base));
        Instant expires = approvalOf(business)
                .map(approval -> approval.unverified(Proposal.class).expires())
                .filter(end::isAfter)
                .orElse(end);
        return new Sitting(roster.cluster(), Bytes.random(16), expires, base, business);
    }

    public Bytes digest() {
        return Bytes.digestOf(Json.bytes(this));
    }

    public String id() {
        return idOf(digest());
    }

    /** A custodian may agree by this alone, so no one may be able to find two sittings that share one. */
    public static String idOf(Bytes digest) {
        return digest.fingerprint().substring(0, ID_DIGITS);
    }

    public Optional<KeyRecord> baseKey() {
        return base.map(held -> held.record());
    }

    public String keyName() {
        return baseKey()
                .map(KeyRecord::name)
                .orElseGet(() -> ((NewEpoch) business).proposal().key().orElseThrow());
    }

    /** Those who may lend their shares. */
    public Optional<CustodianCommittee> lenders() {
        return baseKey().flatMap(key -> key.spec().custody());
    }

    /** Those who are to get new shares. */
    public List<PublicIdentity> receivers() {
        return business instanceof NewEpoch ? spec().custody().orElseThrow().custodians() : List.of();
    }

    /** Both of those. */
    public List<PublicIdentity> asked() {
        return Stream.concat(baseKey().stream().flatMap(key -> key.custodians().stream()), receivers().stream())
                .distinct()
                .toList();
    }

    /** As it will be afterwards. */
    public KeySpec spec() {
        return ordered(Act.CreateKey::spec, Act.Reshare::spec, KeyRecord::spec);
    }

    /** The two that compute. */
    public NodeSet nodes() {
        return new NodeSet(ordered(Act.CreateKey::nodes, Act.Reshare::nodes, KeyRecord::nodes));
    }

    public ParameterSet params() {
        return TrustSchemes.params(spec());
    }

    /** The approved proposal that names the next epoch's custodians. */
    public Signed charter() {
        NewEpoch epoch = (NewEpoch) business;
        return epoch.proposal().act() instanceof Act.Refresh
                ? base.orElseThrow().charter()
                : epoch.approval;
    }

    /** The approval that sets the next epoch's policy, unless the nodes keep the one that they have. */
    public Optional<Signed> terms() {
        NewEpoch epoch = (NewEpoch) business;
        return Optional.of(epoch.approval).filter(any -> !(epoch.proposal().act() instanceof Act.Refresh));
    }

    /** The next epoch's record. */
    public KeyRecord record(int generation, ShareHandover handover) {
        NewEpoch epoch = (NewEpoch) business;
        long since = charter().equals(epoch.approval)
                ? epoch.number
                : baseKey().orElseThrow().epoch().since();
        KeyRecord.Epoch next = new KeyRecord.Epoch(
                epoch.number, since, epoch.time, epoch.approval.digest(), handover.digest(), List.of());
        Bytes publicKey = spec().algorithm()
                .subjectPublicKeyInfo(handover.publicKey(params()).encode());
        return new KeyRecord(
                cluster, generation, keyName(), spec(), nodes().ids(), charter().digest(), next, false, publicKey);
    }

    public boolean isOver(Instant now) {
        return now.isAfter(expires);
    }

    /** What the nodes and each custodian check for themselves. The nodes apply the key's policy too. */
    public void requireInOrder(Roster roster, Instant now) {
        base.ifPresent(held -> roster.chartered(held.key(), held.charter()));
        if (!cluster.equals(roster.cluster())
                || spec().custody().isEmpty()
                || lenders().isPresent() != base.isPresent()) {
            throw Problem.REFUSED.because("the sitting is not about a custodian key of this cluster");
        }
        Statement.requireUnexpired("sitting", expires, window(base), now);
        Optional<Proposal> approved = approvalOf(business).map(signed -> roster.approved(signed, now));
        if (approved.filter(proposal ->
                        expires.isAfter(proposal.expires()) || !proposal.key().equals(Optional.of(keyName())))
                .isPresent()) {
            throw Problem.REFUSED.because("the sitting outlasts its approval, or is about another key");
        }
        if (business instanceof NewEpoch epoch && !isAllowed(epoch, now)) {
            throw Problem.REFUSED.because(
                    "the approval does not allow this epoch of key " + keyName() + ". Propose it again.");
        }
    }

    /** An approval serves once, since the epoch that it leads to is past the one that it names. */
    private boolean isAllowed(NewEpoch epoch, Instant now) {
        Proposal proposal = epoch.proposal();
        if (base.isEmpty()) {
            return proposal.epoch() == 0 && epoch.number == 1;
        }
        KeyRecord key = baseKey().orElseThrow();
        return (proposal.act() instanceof Act.Refresh
                        || proposal.act()
                                .equals(Act.Reshare.of(key, nodes().ids(), spec())
                                        .with(proposal.policy())))
                && proposal.epoch() >= key.epoch().number()
                && epoch.number > proposal.epoch()
                && epoch.number <= now.getEpochSecond();
    }

    private <T> T ordered(
            Function<Act.CreateKey, T> ofNew, Function<Act.Reshare, T> ofMoved, Function<KeyRecord, T> ofSame) {
        Act act = business instanceof NewEpoch epoch ? epoch.proposal().act() : new Act.Refresh();
        if (act instanceof Act.CreateKey order) {
            return ofNew.apply(order);
        }
        return act instanceof Act.Reshare order
                ? ofMoved.apply(order)
                : ofSame.apply(baseKey().orElseThrow());
    }

    private static Optional<Signed> approvalOf(Task business) {
        return business instanceof NewEpoch epoch ? Optional.of(epoch.approval) : ((Signature) business).approval;
    }

    private static Duration window(Optional<HeldKey> base) {
        return base.flatMap(held -> held.record().spec().custody())
                .map(CustodianCommittee::window)
                .orElse(Proposal.LIFETIME);
    }
}
