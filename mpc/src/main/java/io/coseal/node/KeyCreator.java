package io.coseal.node;

import static io.coseal.wire.statement.KeyRecord.FIRST_EPOCH;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.run.RunAdmission;
import io.coseal.node.run.RunSubject;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;

/** This node's part in making a key. */
public final class KeyCreator {
    private final Roster roster;
    private final LocalIdentity local;
    private final ShareStore shares;
    private final RunAdmission runs;
    private final AuditLog audit;
    private final ImportKemKeys inboxes;
    private final Clock clock;
    private final Set<String> underWay = new ConcurrentSkipListSet<>(String.CASE_INSENSITIVE_ORDER);

    KeyCreator(LocalIdentity local, ShareStore shares, RunAdmission runs, AuditLog audit, Clock clock) {
        this.clock = clock;
        this.local = local;
        this.roster = local.roster();
        this.shares = shares;
        this.runs = runs;
        this.audit = audit;
        inboxes = new ImportKemKeys(local, clock);
    }

    ImportKemKeys inboxes() {
        return inboxes;
    }

    /** Gives this node's signature on the key's record, once its share is on disk. */
    Signed create(Call.CreateKey call) {
        Proposal proposal = roster.approved(call.approval(), clock.instant());
        if (!(proposal.act() instanceof Act.CreateKey order) || proposal.epoch() != 0) {
            throw Problem.REFUSED.because("the approval is not for creating a key");
        }
        if (order.spec().trust().isOffline()) {
            throw Problem.INVALID.because("a custodian key is made in a sitting");
        }
        if (order.imported().isPresent() != call.delivery().isPresent()) {
            throw Problem.REFUSED.because("shares must be delivered for an import, and for nothing else");
        }
        String name = proposal.key().orElseThrow();
        if (!underWay.add(name)) {
            throw Problem.BUSY.because("key " + name + " is being created already");
        }
        try {
            // An import that only some nodes finished starts again from the importer's new shares.
            Optional<ShareStore.Stored> held = shares.madeUnder(call.approval())
                    .filter(stored ->
                            call.delivery().isEmpty() || shares.find(name).isPresent());
            if (held.isPresent()) {
                return held.get().record();
            }
            if (shares.find(name).isPresent()) {
                throw Problem.CONFLICT.because("key " + name + " exists. Choose another name.");
            }
            return generate(call, name, order);
        } finally {
            underWay.remove(name);
        }
    }

    private Signed generate(Call.CreateKey call, String name, Act.CreateKey order) {
        KeySpec spec = order.spec();
        Committee committee = TrustSchemes.committee(spec, order.nodes());

        int place = committee.firstSigningSet().indexOf(runs.self());
        Optional<KeyShare> dealt = call.delivery()
                .filter(any -> place >= 0)
                .map(delivery -> inboxes.take(call.approval(), delivery, place));
        int generation = roster.generation();

        byte[] task = LabelledHash.of("new key")
                .with(call.approval().digest().toArray())
                .with(call.delivery().map(Signed::digest).orElse(Bytes.EMPTY).toArray())
                .with(generation)
                .digest();
        ParameterSet params = TrustSchemes.params(spec);
        TrustScheme scheme = committee.scheme();
        Reshare.Result result;
        try {
            RunSubject subject = new RunSubject(name, committee.members(), spec.trust());
            result = runs.once(call.run(), subject, List.of(committee.firstSigners()), run -> {
                Links links = run.lane(Run.SIGNING);
                return order.imported().isPresent()
                        ? scheme.reshare(links, committee.firstSigners(), List.of(), dealt, committee, params, task)
                        : scheme.generate(links, committee, params, spec.mode(), task);
            });
        } finally {
            dealt.ifPresent(KeyShare::wipe);
        }
        // All must sign the same time, and the proposal's is one that they share.
        Instant made =
                Instant.ofEpochSecond(call.approval().unverified(Proposal.class).sequence() / 1000);

        KeyShare share = result.share().orElseThrow();
        try {

            Bytes charter = call.approval().digest();
            Bytes publicKey =
                    spec.algorithm().subjectPublicKeyInfo(share.publicKey().encode());
            KeyRecord.Epoch epoch = new KeyRecord.Epoch(
                    FIRST_EPOCH, FIRST_EPOCH, made, charter, Bytes.of(result.transcript()), result.shareDigests());
            boolean imported = order.imported().isPresent();
            Signed acknowledgement = local.sign(new KeyRecord(
                    roster.cluster(), generation, name, spec, order.nodes(), charter, epoch, imported, publicKey));
            audit.append(AuditEvent.administered(roster, call.approval()));
            shares.putPending(acknowledgement, call.approval(), share);
            return acknowledgement;
        } finally {
            share.wipe();
        }
    }
}
