package io.coseal.signer.nodes;

import static java.util.Objects.requireNonNull;

import io.coseal.client.Api;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Network;
import io.coseal.signer.store.KeyRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.NodeEntry;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Carries administrative acts to the nodes, and keeps the public record of each key. */
@Component
public record KeyRegistry(NodeClient client, Roster roster, KeyRepository repository, Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(KeyRegistry.class);

    public List<Api.KeyEntry> all() {
        return repository.all();
    }

    public List<KeyRecord> records() {
        return all().stream().map(KeyRegistry::recordOf).toList();
    }

    public Api.KeyEntry entry(String name) {
        return repository
                .find(name)
                .filter(entry -> recordOf(entry).name().equals(name))
                .orElseThrow(() ->
                        Problem.NOT_FOUND.because("there is no key " + Text.brief(name) + ". See 'coseal key list'."));
    }

    public KeyRecord get(String name) {
        return recordOf(entry(name));
    }

    public void requireUnused(String name) {
        repository.requireNotDeleted(name);
        if (repository.find(name).isPresent()) {
            throw Problem.CONFLICT.because("key " + name + " exists. Choose another name.");
        }
    }

    /** The one-time keys to which the importing client encrypts. */
    public List<Signed> inboxes(Signed approval) {
        Act.CreateKey order = orderOf(approval);
        NodeReplies answers =
                client.callAll(order.nodes().subList(0, order.spec().signers()), new Call.OpenInbox(approval));
        if (!answers.allAre(Reply.Attestation.class)) {
            throw answers.failure();
        }
        return answers.attestations();
    }

    private Act.CreateKey orderOf(Signed approval) {
        if (roster.approved(approval, clock.instant()).act() instanceof Act.CreateKey order) {
            return order;
        }
        throw Problem.REFUSED.because("the approval is not for creating a key");
    }

    /** Gives the record that all of the key's nodes signed. */
    public Signed create(Signed approval, Optional<Signed> delivery) {
        Act.CreateKey order = orderOf(approval);
        String name = approval.unverified(Proposal.class).key().orElseThrow();
        Optional<Api.KeyEntry> made =
                repository.find(name).filter(entry -> entry.charter().saysTheSameAs(approval));
        if (made.isPresent()) {
            return made.get().record();
        }
        requireUnused(name);
        List<Integer> down = order.nodes().stream()
                .filter(node -> !client.up().contains(node))
                .toList();
        if (!down.isEmpty()) {
            throw Problem.UNAVAILABLE.because("a new key needs all of its nodes, and these are down: "
                    + NodeReplies.name(down) + ". Start them, and try again.");
        }
        Call call = new Call.CreateKey(Bytes.random(Call.RUN_ID_BYTES), approval, delivery);
        NodeReplies answers = client.runOneOff(order.nodes(), order.nodes(), call, Network.LONGEST_ONE_OFF);
        if (!answers.allAre(Reply.Attestation.class)) {
            throw answers.failure();
        }
        return commit(answers, approval, approval);
    }

    Signed commit(NodeReplies acknowledgements, Signed charter, Signed terms) {
        return commit(merge(acknowledgements.attestations().stream()), charter, terms);
    }

    /** The record is stored first: a node that misses it gets it when it connects again. */
    Signed commit(Signed record, Signed charter, Signed terms) {
        repository.put(roster.chartered(record, charter), new Api.KeyEntry(record, charter, terms));
        client.callAll(client.up(), new Call.CommitKey(record, Optional.of(charter)));
        return record;
    }

    public Signed schedule(Signed approval, String name) {
        NodeReplies answers = client.callAll(get(name).nodes(), new Call.Administer(approval));
        Signed receipts = receipts(approval, answers).orElseThrow(answers::failure);
        repository.setSchedule(name, approval);
        return receipts;
    }

    /** Gives the nodes' receipts. */
    public Signed setPolicy(Signed approval, String name) {
        Api.KeyEntry entry = entry(name);
        KeyRecord key = recordOf(entry);
        NodeReplies answers = client.callAll(key.nodes(), new Call.Administer(approval));
        Optional<Signed> receipts = receipts(approval, answers);
        receipts.ifPresent(some -> repository.put(key, new Api.KeyEntry(entry.record(), entry.charter(), approval)));
        return receipts.filter(signed -> key.bindsEverySigningSet(roster.nodesThatSigned(signed)))
                .orElseThrow(() -> answers.failure().in("too few nodes took the policy"));
    }

    /** Each node's signed {@link Statement.Terms}. */
    public List<Signed> terms(String name, Bytes nonce) {
        return client.callAll(client.up(), new Call.AttestTerms(name, nonce)).attestations();
    }

    /** The largest group of nodes that say, in the same words, that they hold these terms. */
    private Signed witnessesOf(String name, Signed terms) {
        return terms(name, Bytes.EMPTY).stream()
                .filter(word ->
                        word.unverified(Statement.Terms.class).proposalDigest().equals(terms.digest()))
                .map(this::byNodes)
                .collect(Collectors.toMap(Signed::statement, word -> word, Signed::merge))
                .values()
                .stream()
                .max(Comparator.comparing(word -> word.endorsements().size()))
                .orElseThrow(() -> Problem.UNAVAILABLE.because(
                        "no node holds the policy of key " + name + " any more. Set it again."));
    }

    public Signed clearQuarantine(Signed approval) {
        NodeReplies answers = client.callAll(roster.nodeIds(), new Call.Administer(approval));
        return receipts(approval, answers).orElseThrow(answers::failure);
    }

    /** Learns what the database lacks, and then tells each node what it missed while it was away. */
    public void catchUp() {
        Map<Integer, Reply.Keys> held = client.heldKeys();
        held.forEach((node, reply) ->
                reply.keys().forEach(key -> warnOnFailure("node " + node, () -> learn(key, held))));
        Reply.Keys.completeAmong(held.values(), roster)
                .forEach(key -> warnOnFailure("a pending epoch", () -> learn(key, held)));
        for (Api.KeyEntry entry : repository.all()) {
            held.forEach((node, reply) -> warnOnFailure("node " + node, () -> tell(node, reply, entry)));
        }
        client.callAll(client.up(), new Call.ListSchedules())
                .of(Reply.Schedules.class)
                .forEach((node, reply) ->
                        warnOnFailure("node " + node, () -> reply.approvals().forEach(this::learnSchedule)));
    }

    private void learnSchedule(Signed approval) {
        Proposal proposal = roster.read(approval, Proposal.class);
        boolean newer = repository.schedules().stream()
                .map(known -> known.unverified(Proposal.class))
                .noneMatch(known -> known.key().equals(proposal.key()) && known.sequence() >= proposal.sequence());
        // A reshare has ended any from before it.
        if (newer
                && proposal.act() instanceof Act.ScheduleRefresh
                && proposal.epoch() >= get(proposal.key().orElseThrow()).epoch().since()
                && roster.hasQuorumOn(approval)) {
            repository.setSchedule(proposal.key().orElseThrow(), approval);
        }
    }

    /** A record proves itself. Which policy is in force does not, so that takes the word of an honest node. */
    private void learn(HeldKey held, Map<Integer, Reply.Keys> all) {
        Api.KeyEntry claim = new Api.KeyEntry(held.key(), held.charter(), held.terms());
        Optional<Api.KeyEntry> known = repository.find(recordOf(claim).name());
        if (!known.equals(Optional.of(claim))) {
            KeyRecord key = roster.chartered(held.key(), held.charter());
            List<Integer> witnesses = all.keySet().stream()
                    .filter(node -> Stream.of(requireNonNull(all.get(node)))
                            .flatMap(reply -> Stream.concat(reply.keys().stream(), reply.pending().stream()))
                            .anyMatch(held::isSameAs))
                    .toList();
            Optional<Signed> terms =
                    key.hasAnHonestNodeAmong(witnesses) ? Optional.of(held.terms()) : known.map(Api.KeyEntry::terms);
            terms.ifPresent(trusted -> repository.put(key, new Api.KeyEntry(held.key(), held.charter(), trusted)));
        }
    }

    private void tell(int node, Reply.Keys reply, Api.KeyEntry entry) {
        KeyRecord key = recordOf(entry);
        Optional<HeldKey> held = reply.keys().stream()
                .filter(each -> each.record().name().equals(key.name()))
                .findFirst();
        if (held.map(own -> !own.key().saysTheSameAs(entry.record()))
                .orElse(key.nodes().contains(node))) {
            client.call(node, new Call.CommitKey(entry.record(), Optional.of(entry.charter())), Reply.Done.class);
        }
        Proposal terms = entry.terms().unverified(Proposal.class);
        if (key.nodes().contains(node)
                && terms.act() instanceof Act.SetPolicy
                && held.map(HeldKey::termsSequence).orElse(0L) < terms.sequence()) {
            Call call = new Call.CatchUpPolicy(entry.terms(), witnessesOf(key.name(), entry.terms()));
            client.call(node, call, Reply.Done.class);
        }
    }

    private static void warnOnFailure(String what, Runnable step) {
        try {
            step.run();
        } catch (CosealException e) {
            LOG.warn("Could not catch up with {}: {}", what, e.getMessage());
        }
    }

    private Optional<Signed> receipts(Signed approval, NodeReplies answers) {
        return answers.attesting(new Statement.Receipt(roster.cluster(), approval.digest()), roster);
    }

    private Signed merge(Stream<Signed> copies) {
        return copies.map(this::byNodes).reduce(Signed::merge).orElseThrow();
    }

    private Signed byNodes(Signed signed) {
        return signed.verifiedAmong(
                roster.nodes().stream().map(NodeEntry::identity).toList());
    }

    static KeyRecord recordOf(Api.KeyEntry entry) {
        return entry.record().unverified(KeyRecord.class);
    }

    /** @param everyKey or else only those that the first release's clients can read */
    public List<Api.KeyEntry> listed(boolean everyKey) {
        return all().stream()
                .filter(entry -> everyKey || recordOf(entry).spec().isKnownToFirstRelease())
                .toList();
    }
}
