package io.coseal.signer.admin;

import io.coseal.node.audit.Attribution;
import io.coseal.node.audit.AuditEntry;
import io.coseal.node.audit.AuditEvent;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.Proof;
import io.coseal.wire.x509.Revocation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Joins the nodes' log lines into events, each once, with the nodes that logged it. */
final class Timeline {
    /** All that the nodes must agree on for their lines to be of one event. */
    private record What(
            AuditTrail.Kind kind,
            Optional<String> key,
            Optional<String> serial,
            Optional<String> caller,
            Optional<AuditEvent.IssuedCertificate> certificate,
            List<String> approvers,
            String detail,
            String instance) {}

    private record Sighting(Instant time, boolean proven) {}

    private final Map<What, SortedMap<Integer, Sighting>> seen = new LinkedHashMap<>();

    /** For each signature that has been kept, whether any node saw it finished. */
    private final Map<String, Boolean> finished = new HashMap<>();

    private final AuditTrail.Filter filter;
    private final Map<String, String> caOfKey;

    Timeline(AuditTrail.Filter filter, Map<String, String> caOfKey) {
        this.filter = filter;
        this.caOfKey = caOfKey;
    }

    void add(int node, AuditEntry entry) {
        AuditEvent event = entry.event();
        if (event instanceof AuditEvent.Releasing release) {
            Attribution by = Attribution.parse(release.requester());
            if (note(node, signing(release, by), new Sighting(entry.time(), by.proven()))) {
                finished.putIfAbsent(instanceOf(release.key(), release.digest()), false);
            }
        } else if (event instanceof AuditEvent.Completed done) {
            finished.replace(instanceOf(done.key(), done.digest()), true);
        } else if (event instanceof AuditEvent.Administered act) {
            addAct(node, entry.time(), act);
        } else {
            note(node, incident(event, entry.time()), new Sighting(entry.time(), false));
        }
    }

    /** @param tolerances of each key. What no more nodes than that have logged, compromised ones may have made up. */
    List<AuditTrail.Event> events(Map<String, Integer> tolerances) {
        return seen.entrySet().stream()
                .map(each -> event(
                        each.getKey(),
                        each.getValue(),
                        each.getKey().key.map(tolerances::get).orElse(1)))
                .filter(filter::accepts)
                .sorted(Comparator.comparing(AuditTrail.Event::time))
                .toList();
    }

    private void addAct(int node, Instant time, AuditEvent.Administered act) {
        Optional<AuditEvent.Revoked> revoked = revocationIn(act);
        if (revoked.isEmpty()) {
            String headline = ProposalSummary.headline(act.key(), act.act());
            What what = new What(
                    AuditTrail.Kind.APPROVED,
                    act.key(),
                    Optional.empty(),
                    Optional.empty(),
                    Optional.empty(),
                    act.approvers(),
                    headline,
                    act.proposal());
            note(node, what, new Sighting(time, false));
            return;
        }
        Revocation entry = revoked.get().entry();
        Attribution by = Attribution.parse(revoked.get().caller());
        What what = new What(
                entry.isInForce() ? AuditTrail.Kind.REVOKED : AuditTrail.Kind.RELEASED,
                act.key(),
                Optional.of(entry.serial()),
                Optional.of(by.caller()),
                Optional.empty(),
                act.approvers(),
                entry.reason() + ", as of " + entry.time()
                        + entry.invalidSince()
                                .map(date -> ", invalid since " + date)
                                .orElse(""),
                "");
        note(node, what, new Sighting(time, by.proven()));
    }

    /** A compromised node can log anything, which must not make the others' lines unreadable. */
    private static Optional<AuditEvent.Revoked> revocationIn(AuditEvent.Administered act) {
        try {
            return act.revoked();
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    private static What signing(AuditEvent.Releasing release, Attribution by) {
        Optional<AuditEvent.IssuedCertificate> certificate = release.certificate();
        return new What(
                certificate.isPresent() ? AuditTrail.Kind.ISSUED : AuditTrail.Kind.SIGNED,
                Optional.of(release.key()),
                certificate.map(AuditEvent.IssuedCertificate::serial),
                Optional.of(by.caller()),
                certificate,
                release.approvers(),
                certificate.isPresent() ? "" : describe(release.kind()),
                instanceOf(release.key(), release.digest()));
    }

    private static String describe(String kind) {
        return switch (kind) {
            case "Crl" -> "a CRL";
            case "OcspResponse" -> "an OCSP response";
            case "Request" -> "a request to an outside CA";
            case "KeyTest" -> "a key test";
            default -> "a message";
        };
    }

    /** These have no id, so those of one minute that read alike count as one. */
    private static What incident(AuditEvent event, Instant time) {
        AuditTrail.Kind kind = AuditTrail.Kind.QUARANTINED;
        Optional<String> key = Optional.empty();
        String detail;
        if (event instanceof AuditEvent.Refused refused) {
            kind = AuditTrail.Kind.REFUSED;
            key = Optional.of(refused.key());
            detail = refused.reason();
        } else if (event instanceof AuditEvent.Answered answered) {
            kind = AuditTrail.Kind.ANSWERED;
            key = Optional.of(answered.key());
            detail = "custodians " + String.join(", ", answered.custodians()) + ", in sitting " + answered.sitting();
        } else {
            AuditEvent.Quarantined quarantined = (AuditEvent.Quarantined) event;
            detail = "nodes " + quarantined.signers() + ": " + quarantined.reason();
        }
        String minute = time.truncatedTo(ChronoUnit.MINUTES).toString();
        return new What(kind, key, Optional.empty(), Optional.empty(), Optional.empty(), List.of(), detail, minute);
    }

    /** Keeps only what the filter may accept, as the logs may not fit in memory. */
    private boolean note(int node, What what, Sighting sighting) {
        boolean wanted = filter.accepts(what.key.map(caOfKey::get), what.serial, what.caller);
        if (wanted) {
            seen.computeIfAbsent(what, any -> new TreeMap<>()).putIfAbsent(node, sighting);
        }
        return wanted;
    }

    /** Compromised nodes can neither date an event earlier than an honest one did, nor vouch alone for the caller's signature. */
    private AuditTrail.Event event(What what, SortedMap<Integer, Sighting> sightings, int tolerance) {
        int needed = Math.min(sightings.size(), tolerance + 1);
        Instant time = sightings.values().stream()
                .map(Sighting::time)
                .sorted()
                .toList()
                .get(needed - 1);
        boolean proven = sightings.values().stream().filter(Sighting::proven).count() >= needed;
        return new AuditTrail.Event(
                time.truncatedTo(ChronoUnit.MILLIS),
                finished.getOrDefault(what.instance, true) ? what.kind : AuditTrail.Kind.UNFINISHED,
                what.key.map(caOfKey::get),
                what.key,
                what.serial,
                what.caller,
                what.caller.map(any -> proven ? Proof.CALLER : Proof.SERVICE),
                what.approvers,
                what.certificate.map(AuditEvent.IssuedCertificate::subject),
                what.certificate.map(AuditEvent.IssuedCertificate::names).orElse(List.of()),
                what.detail,
                List.copyOf(sightings.keySet()),
                sightings.size() > tolerance);
    }

    private static String instanceOf(String key, Bytes digest) {
        return key + " " + digest;
    }
}
