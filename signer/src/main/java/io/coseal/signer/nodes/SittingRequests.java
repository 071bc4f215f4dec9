package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.Sitting;
import io.coseal.signer.api.SittingApi.State;
import io.coseal.signer.store.SittingRepository;
import io.coseal.signer.store.SittingRepository.Row;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/** Opens sittings at the computing nodes, and gives their results to requests that come again. */
@Component
public record SittingRequests(
        NodeClient client, Roster roster, KeyRegistry keys, SittingRepository repository, Clock clock) {
    public record Request(SigningJob order, SittingRepository.Purpose purpose) {}

    /** @throws CosealException that says it waits, until the custodians have answered */
    public Bytes signature(SigningJob order) {
        if (order.approval().isPresent()) {
            String id = order.approval().get().id();
            return resultOf(id, () -> sittingFor(order), new SittingRepository.ForProposal(id));
        }
        SignOptions options =
                order.request().unverified(Statement.SignRequest.class).options();
        String subject = Bytes.of(LabelledHash.of("request")
                        .with(order.key().name())
                        .with(Json.bytes(options))
                        .with(order.message())
                        .digest())
                .hex();
        return resultOf(subject, () -> sittingFor(order), new SittingRepository.ForCaller());
    }

    /** Asks for a signature that only the purpose takes, unless a sitting on the subject is under way. */
    public synchronized CosealException ask(String subject, Supplier<Request> draft) {
        return repository
                .latestOn(subject)
                .filter(this::isUnderWay)
                .map(row -> waiting(row.sitting()))
                .orElseGet(() -> {
                    Request drafted = draft.get();
                    return open(subject, sittingFor(drafted.order), drafted.purpose);
                });
    }

    /** The same as {@link #signature}, for the record of a key's first or next epoch. */
    public Signed epoch(Signed approval) {
        return Json.read(
                resultOf(approval.id(), () -> sittingFor(approval), new SittingRepository.ForProposal(approval.id()))
                        .toArray(),
                Signed.class);
    }

    private synchronized Bytes resultOf(String subject, Supplier<Sitting> sitting, SittingRepository.Purpose purpose) {
        Optional<Row> earlier = repository.latestOn(subject);
        return earlier.flatMap(Row::result)
                .orElseThrow(() -> earlier.filter(this::isUnderWay)
                        .map(row -> waiting(row.sitting()))
                        .orElseGet(() -> open(subject, sitting.get(), purpose)));
    }

    private Sitting sittingFor(SigningJob order) {
        return Sitting.of(
                roster,
                Optional.of(held(order.key().name())),
                new Sitting.Signature(order.request(), order.approval(), Bytes.of(order.message())),
                clock.instant());
    }

    private Sitting sittingFor(Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        String name = proposal.key().orElseThrow();
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        if (proposal.act() instanceof Act.CreateKey) {
            keys.requireUnused(name);
            return Sitting.of(roster, Optional.empty(), new Sitting.NewEpoch(approval, 1, now), now);
        }
        long last = ReshareCoordinator.lastNumber(
                keys.get(name), proposal, client.heldKeys().values(), now);
        return Sitting.of(roster, Optional.of(held(name)), new Sitting.NewEpoch(approval, last + 1, now), now);
    }

    private HeldKey held(String name) {
        Api.KeyEntry entry = keys.entry(name);
        return new HeldKey(entry.record(), entry.charter(), entry.terms());
    }

    private CosealException open(String subject, Sitting sitting, SittingRepository.Purpose purpose) {
        NodeReplies answers = client.callAll(sitting.nodes().ids(), new Call.OpenSitting(sitting));
        if (!answers.allAre(Reply.Attestation.class)) {
            client.callAll(sitting.nodes().ids(), new Call.CancelSitting(sitting.digest()));
            return answers.failure();
        }
        List<Signed> inboxes = answers.attestations();
        repository.add(subject, new SittingNotice(roster.history(), sitting, inboxes, Optional.empty()), purpose);
        return waiting(sitting);
    }

    private boolean isUnderWay(Row row) {
        return (row.state() == State.OPEN && !row.sitting().isOver(clock.instant()))
                || row.state() == State.COLLECTING
                || row.state() == State.MADE;
    }

    private static CosealException waiting(Sitting sitting) {
        String again = sitting.receivers().isEmpty() ? "" : ", and once more to collect their share";
        return Problem.WAITING.because(
                "sitting %s waits for the custodians of key %s until %s. Each runs 'coseal custodian answer %1$s'%s. Then run this again."
                        .formatted(sitting.id(), sitting.keyName(), sitting.expires(), again));
    }
}
