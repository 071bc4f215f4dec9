package io.coseal.wire.roster;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster's membership through time: the founding one, which all founders signed, and each change,
 * which the administrators before it approved. Every node and client holds its own copy, and judges
 * signatures by it alone. Thread-safe.
 */
public final class Roster {
    /** @param changes approved proposals, each of an {@link Act.SetRoster} */
    @FormatVersion(1)
    public record History(Signed founding, List<Signed> changes) {
        public static History draft(Membership founding) {
            return new History(new Signed(Bytes.of(Json.bytes(founding)), List.of()), List.of());
        }

        public History then(Signed change) {
            return new History(
                    founding, Stream.concat(changes.stream(), Stream.of(change)).toList());
        }
    }

    private final Consumer<History> store;
    private final List<Membership> generations = new CopyOnWriteArrayList<>();
    private volatile History history;

    private Roster(History trusted, Consumer<History> store) {
        this.store = store;
        history = trusted;
        generations.add(trusted.founding.unverified(Membership.class));
        trusted.changes.forEach(change -> generations.add(membershipIn(change)));
    }

    /** A copy that its holder trusts already. */
    public static Roster of(History trusted) {
        return new Roster(trusted, later -> {});
    }

    /** The holder's own file, which is kept up to date. */
    public static Roster read(Path file) {
        return new Roster(DurableFiles.read(file, History.class), later -> DurableFiles.write(file, later));
    }

    /** Checks every signature. The caller must still compare a fingerprint, since anyone can found a cluster. */
    public static Roster verified(History history) {
        Roster roster = of(new History(history.founding, List.of()));
        List<PublicIdentity> signers =
                history.founding.signersAmong(roster.current().founders());
        List<String> missing = roster.current().founders().stream()
                .filter(founder -> !signers.contains(founder))
                .map(PublicIdentity::name)
                .toList();
        if (!missing.isEmpty()) {
            throw Problem.INVALID.because(
                    "the roster is not signed by " + String.join(", ", missing) + ". Each runs 'coseal roster sign'.");
        }
        roster.follow(history);
        return roster;
    }

    /** Takes on the changes that are new, each on the word of the administrators before it. */
    public synchronized void follow(History other) {
        int shared = Math.min(history.changes.size(), other.changes.size());
        if (!IntStream.range(0, shared).allMatch(i -> history.changes.get(i).saysTheSameAs(other.changes.get(i)))) {
            throw Problem.CONFLICT.because(
                    "two copies of the roster have different histories. Compare their fingerprints with the administrators.");
        }
        for (Signed change : other.changes.stream().skip(history.changes.size()).toList()) {
            Membership next = membershipIn(change);
            if (!hasQuorumOn(change)
                    || next.generation() != generation() + 1
                    || !next.cluster().equals(cluster())) {
                throw Problem.REFUSED.because("the change to the roster is not approved, or another has overtaken it");
            }
            History longer = history.then(smallestForm(change));
            store.accept(longer);
            history = longer;
            generations.add(next);
        }
    }

    public History history() {
        return history;
    }

    public Membership current() {
        return generations.get(generations.size() - 1);
    }

    public int generation() {
        return generations.size() - 1;
    }

    public Bytes cluster() {
        return current().cluster();
    }

    /** The service's TLS certificate of today, if the given one ever was that. Any other, such as a proxy's, stays. */
    public Bytes tlsSuccessorOf(Bytes certificate) {
        return generations.stream()
                        .anyMatch(members ->
                                members.frontage().api().certificate().equals(certificate))
                ? current().frontage().api().certificate()
                : certificate;
    }

    public List<NodeEntry> nodes() {
        return current().nodes();
    }

    public List<PublicIdentity> services() {
        return current().services();
    }

    public List<PublicIdentity> requesters() {
        return current().requesters();
    }

    public List<PublicIdentity> administrators() {
        return current().administrators();
    }

    public boolean isAdministrator(PublicIdentity caller) {
        return administrators().contains(caller);
    }

    public int quorum() {
        return current().quorum();
    }

    /** Everyone who may call the service or ask for a signature. */
    public List<PublicIdentity> callers() {
        return current().callers();
    }

    public List<Integer> nodeIds() {
        return nodes().stream().map(NodeEntry::id).sorted().toList();
    }

    public NodeEntry node(int id) {
        return nodes().stream()
                .filter(node -> node.id() == id)
                .findFirst()
                .orElseThrow(() ->
                        Problem.NOT_FOUND.because("there is no node " + id + " in the roster, only " + nodeIds()));
    }

    /** The first caller who signed the statement. */
    public PublicIdentity callerOf(Signed signed) {
        return signed.signersAmong(callers()).stream()
                .findFirst()
                .orElseThrow(() -> Problem.UNAUTHENTICATED.because(
                        "the request is not signed by anyone in the roster, nor with a credential that is in force"));
    }

    /** The same, or else a custodian. */
    PublicIdentity callerOrCustodianOf(Signed signed) {
        return signed.signersAmong(current().custodians()).stream().findFirst().orElseGet(() -> callerOf(signed));
    }

    /** The proposal, if today's quorum has signed it and it has not expired. */
    public Proposal approved(Signed signed, Instant now) {
        Proposal proposal = standing(signed);
        proposal.requireTimely(now);
        return proposal;
    }

    public List<String> approversOf(Signed signed) {
        return signed.signersAmong(administrators()).stream()
                .map(PublicIdentity::name)
                .toList();
    }

    public boolean hasQuorumOn(Signed signed) {
        return current().hasQuorumOn(signed);
    }

    /** The proposal, if today's quorum has signed it, however long ago. */
    public Proposal standing(Signed signed) {
        if (!hasQuorumOn(signed)) {
            throw Problem.REFUSED.because("this needs the approval of %d administrator(s), and has %d"
                    .formatted(quorum(), signed.signersAmong(administrators()).size()));
        }
        return read(signed, Proposal.class);
    }

    /** The proposal, if any generation's quorum has signed it. Retired keys may be stolen, so this must not permit anything new. */
    public Proposal approvedOnce(Signed signed) {
        return generations.stream().anyMatch(generation -> generation.hasQuorumOn(signed))
                ? read(signed, Proposal.class)
                : standing(signed);
    }

    /** Invariant "bounded cost": what is fit to store. Anyone who relays a statement can pad it with signatures that no member made. */
    public Signed smallestForm(Signed signed) {
        return signed.verifiedAmong(ever(Membership::members));
    }

    public boolean wasSignedByAnAdministrator(Signed signed) {
        return !pastApproversOf(signed).isEmpty();
    }

    /** Whether it bears the signature of a service of any generation, and no other. */
    public boolean wasSignedByAServiceAlone(Signed signed) {
        return signed.endorsements().size() == 1
                && !signed.signersAmong(ever(Membership::services)).isEmpty();
    }

    public boolean wasSignedByACallerAlone(Signed signed) {
        return signed.endorsements().size() == 1
                && !signed.signersAmong(ever(Membership::callers)).isEmpty();
    }

    /** Whether most nodes of some generation saw it approved. Retired administrators' keys cannot forge that. */
    public boolean wasWitnessed(Approval approval) {
        Bytes expected = Bytes.of(Json.bytes(
                new Statement.Witnessed(cluster(), approval.proposal().digest())));
        return approval.witnesses()
                .filter(word -> word.statement().equals(expected))
                .filter(word -> generations.stream()
                        .anyMatch(members -> 2 * members.nodesThatSigned(word).size()
                                > members.nodes().size()))
                .isPresent();
    }

    /** Whether it may still permit something. */
    public boolean stands(Approval approval) {
        return hasQuorumOn(approval.proposal()) || wasWitnessed(approval);
    }

    /** Of whichever generation. */
    public List<String> pastApproversOf(Signed signed) {
        return signed.signersAmong(ever(Membership::administrators)).stream()
                .map(PublicIdentity::name)
                .distinct()
                .toList();
    }

    /** The record, if every node and custodian that it names has signed it. */
    public KeyRecord acknowledged(Signed signed) {
        KeyRecord key = signedByItsNodes(signed);
        if (!signed.signersAmong(key.custodians()).equals(key.custodians())) {
            throw Problem.REFUSED.because(
                    "the record of key " + key.name() + " is not signed by all of its custodians");
        }
        return key;
    }

    public KeyRecord signedByItsNodes(Signed signed) {
        KeyRecord key = read(signed, KeyRecord.class);
        if (key.generation() < 0
                || key.generation() > generation()
                || !generations.get(key.generation()).nodesThatSigned(signed).containsAll(key.nodes())) {
            throw Problem.REFUSED.because("the record of key " + key.name()
                    + " is not signed by all of its nodes, as this roster knows them");
        }
        return key;
    }

    /** The record, if it is also of the very key that the administrators asked for. A few nodes could invent one. */
    public KeyRecord chartered(Signed record, Signed charter) {
        KeyRecord key = acknowledged(record);
        Proposal proposal = approvedOnce(charter);
        if (!key.charter().equals(charter.digest())
                || !proposal.key().equals(Optional.of(key.name()))
                || !key.isOrderedBy(proposal.act())) {
            throw Problem.REFUSED.because(
                    "the record of key " + key.name() + " is not of a key that the administrators approved");
        }
        return key;
    }

    public boolean isChartered(Signed record, Signed charter) {
        try {
            chartered(record, charter);
            return true;
        } catch (CosealException e) {
            return false;
        }
    }

    /** The one-time key that this node has signed for an import or a sitting. */
    public Bytes inboxOf(int node, Bytes task, List<Signed> inboxes) {
        return inboxes.stream()
                .filter(signed -> nodesThatSigned(signed).contains(node))
                .map(signed -> read(signed, Statement.Inbox.class))
                .filter(inbox -> inbox.proposalDigest().equals(task))
                .findFirst()
                .orElseThrow(() -> Problem.REFUSED.because(
                        "node " + node + " has not signed for this task. Treat the service as faulty or compromised."))
                .publicKey();
    }

    public List<Integer> nodesThatSigned(Signed signed) {
        return current().nodesThatSigned(signed);
    }

    /** Reads a statement that must be about this cluster. It checks no signature. */
    public <T extends Statement> T read(Signed signed, Class<T> type) {
        T statement = signed.unverified(type);
        if (!statement.cluster().equals(cluster())) {
            throw Problem.REFUSED.because("the statement is for another cluster");
        }
        return statement;
    }

    private List<PublicIdentity> ever(Function<Membership, List<PublicIdentity>> role) {
        return generations.stream().map(role).flatMap(List::stream).distinct().toList();
    }

    private static Membership membershipIn(Signed change) {
        if (change.unverified(Proposal.class).act() instanceof Act.SetRoster act) {
            return act.membership();
        }
        throw Problem.INVALID.because("a change to the roster is some other act");
    }
}
