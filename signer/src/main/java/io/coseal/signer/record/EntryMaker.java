package io.coseal.signer.record;

import static java.util.stream.Collectors.toMap;

import io.coseal.client.Api;
import io.coseal.node.call.Call;
import io.coseal.node.call.RecordCall;
import io.coseal.node.record.Entry;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.NodeReplies;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.EntryRepository;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.wire.CosealException;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Signs entries, and makes them for what the database has without one: a changed CA, or all that an earlier release stored. */
@Component
public record EntryMaker(
        LocalIdentity local,
        NodeClient nodes,
        KeyRegistry keys,
        EntryRepository entries,
        CaRepository cas,
        RevocationRepository revocations,
        Clock clock) {
    private static final Logger LOG = LoggerFactory.getLogger(EntryMaker.class);

    /** Below any other, so that an old database that is restored overrides nothing. */
    private static final long FROM_BEFORE = 1;

    Entry.Stated state(Fact fact) {
        return new Entry.Stated(local.sign(new Statement.Recorded(local.roster().cluster(), fact)));
    }

    /** With the word of the nodes that are up, and that find today's quorum on it. */
    public Approval witnessed(Signed approval) {
        Roster roster = local.roster();
        NodeReplies replies = nodes.callAll(nodes.up(), new Call.OnRecord(new RecordCall.Witness(approval)));
        Approval result = new Approval(
                approval, replies.attesting(new Statement.Witnessed(roster.cluster(), approval.digest()), roster));
        if (result.act().needsWitnesses() && !replies.refusals().isEmpty() && !roster.wasWitnessed(result)) {
            throw replies.failure();
        }
        return result;
    }

    /** Gives the new entries of CAs. */
    synchronized List<Entry> recordCas() {
        List<Entry> made = new ArrayList<>();
        List<CaGeneration> earlier = cas.neverRecorded();
        if (!earlier.isEmpty()) {
            reconcileRevocations();
            earlier.forEach(generation -> made.add(record(generation, FROM_BEFORE)));
        }
        cas.unrecorded().forEach(generation -> made.add(record(generation, clock.millis())));
        return made;
    }

    /** Afterwards each revoked row has an entry, and each entry's row is revoked. */
    synchronized void reconcileRevocations() {
        List<CaGeneration> generations = cas.all();
        Map<String, String> caOfKey = generations.stream().collect(toMap(CaGeneration::key, CaGeneration::ca));
        Map<String, Map<String, Revocation>> byCa = new HashMap<>();
        entries.facts(Entry.Kind.REVOCATIONS)
                .map(Fact.Revocations.class::cast)
                .forEach(fact -> fact.entries()
                        .forEach(entry -> byCa.computeIfAbsent(
                                        caOfKey.getOrDefault(fact.key(), ""), any -> new HashMap<>())
                                .merge(entry.serial(), entry, Revocation::merge)));
        // Any key of a CA stands for all of them.
        for (CaGeneration issuer : generations.stream()
                .collect(toMap(CaGeneration::ca, first -> first, (first, later) -> first))
                .values()) {
            try {
                reconcile(issuer, byCa.getOrDefault(issuer.ca(), Map.of()));
            } catch (CosealException e) {
                LOG.warn("Could not check the revocations of {}: {}", issuer.address(), e.getMessage());
            }
        }
    }

    private void reconcile(CaGeneration issuer, Map<String, Revocation> stated) {
        Map<String, Revocation> rows =
                revocations.all(issuer.ca()).stream().collect(toMap(Revocation::serial, row -> row));
        revocations.add(issuer, notCovered(stated.values(), rows));
        List<Revocation> lacking = notCovered(rows.values(), stated);

        for (int from = 0; from < lacking.size(); from += Fact.Revocations.MOST_ENTRIES) {
            List<Revocation> part =
                    lacking.subList(from, Math.min(lacking.size(), from + Fact.Revocations.MOST_ENTRIES));
            entries.add(state(new Fact.Revocations(issuer.key(), part, Optional.empty(), Optional.empty())));
        }
    }

    /** In the order of their serials, in which an index takes them fastest. */
    private static List<Revocation> notCovered(Collection<Revocation> entries, Map<String, Revocation> bySerial) {
        return entries.stream()
                .filter(entry -> Optional.ofNullable(bySerial.get(entry.serial()))
                        .filter(other -> other.covers(entry))
                        .isEmpty())
                .sorted(Comparator.comparing(Revocation::serial))
                .toList();
    }

    private Entry record(CaGeneration generation, long sequence) {
        CaApi.Authority authority = generation.authority();
        Api.KeyEntry key = keys.entry(generation.key());
        Entry entry = state(new Fact.Ca(
                generation.ca(),
                generation.number(),
                sequence,
                key.record(),
                key.charter(),
                witnessed(authority.charter()),
                authority.installation(),
                authority.chain()));
        return entries.database().durably(() -> {
            entries.add(entry);
            cas.markRecorded(generation, sequence);
            return entry;
        });
    }
}
