package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Reply;
import io.coseal.mpc.custody.Notice;
import io.coseal.mpc.custody.Sitting;
import io.coseal.mpc.link.Binding;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.store.SittingTable;
import io.coseal.wire.Act;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.Problem;
import io.coseal.wire.Proposal;
import io.coseal.wire.Roster;
import io.coseal.wire.SignOptions;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Opens sittings at the computing nodes, and gives their results to requests that come again. */
public final class Sittings {
    public record Request(Order order, SittingTable.Errand errand) {}

    private final NodeLinks links;
    private final Roster roster;
    private final Keys keys;
    private final SittingTable table;

    public Sittings(NodeLinks links, Roster roster, Keys keys, SittingTable table) {
        this.links = links;
        this.roster = roster;
        this.keys = keys;
        this.table = table;
    }

    /** @throws CosealException that says it waits, until the custodians have answered */
    public Bytes signature(Order order) {
        if (order.approval().isPresent()) {
            String id = order.approval().get().id();
            return resultOf(id, () -> sittingFor(order), new SittingTable.ForProposal(id));
        }
        SignOptions options =
                order.request().unverified(Statement.SignRequest.class).options();
        String subject = Bytes.of(Binding.of("request")
                        .with(order.key().name())
                        .with(Json.bytes(options))
                        .with(order.message())
                        .digest())
                .hex();
        return resultOf(subject, () -> sittingFor(order), new SittingTable.ForCaller());
    }

    /** Asks for a signature that only the errand takes, unless a sitting on the subject is under way. */
    public synchronized CosealException ask(String subject, Supplier<Request> draft) {
        return table.latestOn(subject)
                .filter(Sittings::isUnderWay)
                .map(row -> waiting(row.sitting()))
                .orElseGet(() -> {
                    Request drafted = draft.get();
                    return open(subject, sittingFor(drafted.order), drafted.errand);
                });
    }

    /** The same as {@link #signature}, for the record of a key's first or next epoch. */
    public Signed epoch(Signed approval) {
        return Json.read(
                resultOf(approval.id(), () -> sittingFor(approval), new SittingTable.ForProposal(approval.id()))
                        .toArray(),
                Signed.class);
    }

    private synchronized Bytes resultOf(String subject, Supplier<Sitting> sitting, SittingTable.Errand errand) {
        Optional<SittingTable.Row> earlier = table.latestOn(subject);
        return earlier.flatMap(SittingTable.Row::result)
                .orElseThrow(() -> earlier.filter(Sittings::isUnderWay)
                        .map(row -> waiting(row.sitting()))
                        .orElseGet(() -> open(subject, sitting.get(), errand)));
    }

    private Sitting sittingFor(Order order) {
        return Sitting.of(
                roster,
                Optional.of(held(order.key().name())),
                new Sitting.Signature(order.request(), order.approval(), Bytes.of(order.message())));
    }

    private Sitting sittingFor(Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        String name = proposal.key().orElseThrow();
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        if (proposal.act() instanceof Act.CreateKey) {
            keys.requireUnused(name);
            return Sitting.of(roster, Optional.empty(), new Sitting.NewEpoch(approval, 1, now));
        }
        long last = Epochs.lastNumber(
                keys.get(name),
                proposal,
                links.callAll(links.up(), new Call.ListKeys())
                        .of(Reply.Keys.class)
                        .values());
        return Sitting.of(roster, Optional.of(held(name)), new Sitting.NewEpoch(approval, last + 1, now));
    }

    private Reply.HeldKey held(String name) {
        Api.KeyEntry entry = keys.entry(name);
        return new Reply.HeldKey(entry.record(), entry.charter(), entry.terms());
    }

    private CosealException open(String subject, Sitting sitting, SittingTable.Errand errand) {
        Answers answers = links.callAll(sitting.nodes().ids(), new Call.OpenSitting(sitting));
        if (!answers.allAre(Reply.Attestation.class)) {
            links.callAll(sitting.nodes().ids(), new Call.CancelSitting(sitting.digest()));
            return answers.failure();
        }
        List<Signed> inboxes = answers.attestations();
        table.add(subject, new Notice(roster.history(), sitting, inboxes, Optional.empty()), errand);
        return waiting(sitting);
    }

    private static boolean isUnderWay(SittingTable.Row row) {
        return (row.state() == SittingApi.State.OPEN && !row.sitting().isOver())
                || row.state() == SittingApi.State.COLLECTING
                || row.state() == SittingApi.State.MADE;
    }

    private static CosealException waiting(Sitting sitting) {
        return Problem.WAITING.because(
                "sitting %s waits for the custodians of key %s until %s. Each runs 'coseal custodian answer %s'%s. Then run this again."
                        .formatted(
                                sitting.id(),
                                sitting.keyName(),
                                sitting.expires(),
                                sitting.id(),
                                sitting.receivers().isEmpty() ? "" : ", and once more to collect their share"));
    }
}
