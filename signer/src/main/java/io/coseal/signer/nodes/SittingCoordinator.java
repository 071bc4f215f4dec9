package io.coseal.signer.nodes;

import io.coseal.client.Api;
import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.CustodianAnswer;
import io.coseal.node.sitting.Sitting;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.api.SittingApi.State;
import io.coseal.signer.store.SittingRepository;
import io.coseal.signer.store.SittingRepository.Row;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Takes the custodians' answers, and has the nodes do a sitting's task once there are enough. */
@Component
public record SittingCoordinator(
        NodeClient client,
        Roster roster,
        KeyRegistry keys,
        SittingRepository repository,
        ApplicationEventPublisher events,
        Clock clock) {
    /** Published for whatever waits for a sitting, and again after a crash. It has a result, or else it lapsed. */
    public record Ended(Row sitting) {}

    private static final Logger LOG = LoggerFactory.getLogger(SittingCoordinator.class);
    private static final Duration RUN_TIME = Duration.ofSeconds(100);
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

    public SittingApi.Agenda agenda(boolean everyKey) {
        List<Api.KeyEntry> held = keys.listed(everyKey).stream()
                .filter(entry -> KeyRegistry.recordOf(entry).spec().trust().isOffline())
                .toList();
        return new SittingApi.Agenda(
                repository.unfinished().stream().map(this::describe).toList(), held);
    }

    public SittingNotice notice(String id) {
        Row row = repository
                .find(id)
                .orElseThrow(() ->
                        Problem.NOT_FOUND.because("there is no sitting " + id + ". See 'coseal custodian list'."));
        if (row.state() != State.OPEN && row.state() != State.COLLECTING) {
            throw Problem.CONFLICT.because(
                    ("sitting " + id + " takes no more answers: it is " + row.state() + ". " + row.detail()).strip());
        }
        SittingNotice notice = row.notice();
        return new SittingNotice(roster.history(), notice.sitting(), notice.inboxes(), notice.newShares());
    }

    public SittingApi.Entry take(Signed answer) {
        String name = CustodianAnswer.claimedAuthor(answer);
        Row row = addressee(answer)
                .orElseThrow(() -> CustodianAnswer.refusal(name, "is for no sitting that waits, or has been altered"));
        if (row.state() == State.OPEN) {
            vet(row, answer);
        } else if (row.state() != State.COLLECTING || !acknowledges(answer, row)) {
            throw row.sitting().isOver(clock.instant())
                    ? CustodianAnswer.late(name, row.sitting())
                    : CustodianAnswer.refusal(name, "is late: the sitting is " + row.state());
        } else if (answer.signersAmong(row.sitting().receivers()).stream()
                .noneMatch(signer -> signer.name().equals(name))) {
            throw CustodianAnswer.altered(name);
        }
        if (!repository.addAnswer(row, name, answer)) {
            throw CustodianAnswer.repeated(name);
        }
        advance(row);
        return describe(repository.find(row.id()).orElseThrow());
    }

    /** Ends what has expired, and tries again what has enough answers. */
    @Scheduled(initialDelay = 2000, fixedDelay = 2000)
    public void advanceAll() {
        repository.unfinished().forEach(this::advance);
    }

    public void withdraw(String subject) {
        repository
                .latestOn(subject)
                .filter(row -> row.result().isEmpty())
                .ifPresent(row -> lapse(row, State.FAILED, "It was rejected."));
    }

    private Optional<Row> addressee(Signed answer) {
        Optional<Row> collecting = repository.unfinished().stream()
                .filter(row -> acknowledges(answer, row))
                .findFirst();
        try {
            return collecting.or(() -> repository.find(
                    Sitting.idOf(answer.unverified(Statement.Answer.class).sitting())));
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    private static boolean acknowledges(Signed answer, Row row) {
        return row.notice()
                .newShares()
                .map(Reply.NewShares::record)
                .filter(answer::saysTheSameAs)
                .isPresent();
    }

    private static boolean areEnough(List<Signed> answers, Sitting sitting) {
        return CustodianAnswer.areEnough(
                answers.stream().map(CustodianAnswer::unverified).toList(), sitting);
    }

    /** Only the nodes can tell whether the halves open. */
    private void vet(Row row, Signed answer) {
        CustodianAnswer.verified(answer, row.sitting(), roster, clock.instant());
        NodeReplies said = client.callAll(
                row.sitting().nodes().ids(), new Call.VetAnswer(row.sitting().digest(), answer));
        if (!said.allAre(Reply.Done.class)) {
            if (said.failure().problem() == Problem.NOT_FOUND) {
                lapse(row, State.FAILED, said.failure().getMessage());
            }
            throw said.failure();
        }
    }

    private void advance(Row row) {
        List<Signed> answers = repository.answers(row);
        boolean due = switch (row.state()) {
            case OPEN -> row.sitting().isOver(clock.instant()) || areEnough(answers, row.sitting());
            case COLLECTING ->
                answers.size() == row.sitting().receivers().size()
                        || clock.instant().isAfter(expiry(row));
            case MADE -> true;
            case DONE, FAILED, EXPIRED -> false;
        };
        if (!due || !repository.claim(row)) {
            return;
        }
        try {
            step(row, answers);
            repository.find(row.id()).filter(next -> next.state() == State.MADE).ifPresent(this::advance);
        } catch (CosealException e) {
            LOG.warn("Sitting {} will be tried again: {}", row.id(), e.getMessage());
            repository.retryLater(row, AFTER_FAILURE, "It will be tried again, with no new answers: " + e.getMessage());
        }
    }

    private void step(Row row, List<Signed> answers) {
        if (row.state() == State.MADE) {
            events.publishEvent(new Ended(row));
            repository.move(row, row.in(State.DONE, ""));
        } else if (row.state() == State.COLLECTING
                && answers.size() == row.sitting().receivers().size()) {
            commit(row, answers);
        } else if (clock.instant().isAfter(expiry(row))) {
            lapse(
                    row,
                    State.EXPIRED,
                    "Only " + describe(row).answered() + " had answered when sitting " + row.id() + " expired.");
        } else {
            close(row, answers);
        }
    }

    private void close(Row row, List<Signed> answers) {
        Sitting sitting = row.sitting();
        Call call = new Call.CloseSitting(Bytes.random(Call.RUN_ID_BYTES), sitting.digest(), answers);
        NodeReplies said = client.runJointly(sitting.nodes().ids(), CallEnvelope.of(call), RUN_TIME);
        Optional<Bytes> signature = Optional.empty();
        if (sitting.business() instanceof Sitting.Signature wanted) {
            KeyRecord key = sitting.baseKey().orElseThrow();
            byte[] message = wanted.message().toArray();
            signature = said.signatureFor(new SigningJob(key, wanted.request(), wanted.approval(), message));
        }
        if (signature.isPresent()) {
            repository.move(row, row.madeWith(signature.get()));
        } else if (said.allAre(Reply.NewShares.class)) {
            Collection<Reply.NewShares> dealt = said.of(Reply.NewShares.class).values();
            Signed record = dealt.stream()
                    .map(Reply.NewShares::record)
                    .reduce(Signed::merge)
                    .orElseThrow();
            ShareHandover handover = dealt.iterator().next().handover();
            repository.move(row, row.collecting(new Reply.NewShares(record, handover)));
        } else if (said.refusals().isEmpty()) {
            throw said.failure();
        } else {
            lapse(row, State.FAILED, said.failure().getMessage());
            return;
        }
        client.ask(sitting.nodes().ids(), CallEnvelope.of(new Call.CancelSitting(sitting.digest())));
    }

    private void commit(Row row, List<Signed> acknowledgements) {
        Sitting sitting = row.sitting();
        Signed record = acknowledgements.stream()
                .map(signed -> signed.verifiedAmong(sitting.receivers()))
                .reduce(row.notice().newShares().orElseThrow().record(), Signed::merge);
        Signed terms =
                sitting.terms().orElseGet(() -> sitting.base().orElseThrow().terms());
        keys.commit(record, sitting.charter(), terms);
        repository.move(row, row.madeWith(Bytes.of(Json.bytes(record))));
    }

    private void lapse(Row row, State state, String why) {
        client.ask(
                row.sitting().nodes().ids(),
                CallEnvelope.of(new Call.CancelSitting(row.sitting().digest())));
        if (repository.move(row, row.in(state, why))) {
            events.publishEvent(new Ended(row.in(state, why)));
        }
    }

    /** Collecting lends no share, so it may take as long as the approval lasts. */
    private static Instant expiry(Row row) {
        return row.state() == State.COLLECTING && row.sitting().business() instanceof Sitting.NewEpoch epoch
                ? epoch.approval().unverified(Proposal.class).expires()
                : row.sitting().expires();
    }

    private SittingApi.Entry describe(Row row) {
        Sitting sitting = row.sitting();
        List<String> answered = repository.answers(row).stream()
                .map(CustodianAnswer::claimedAuthor)
                .toList();
        Stream<PublicIdentity> asked = switch (row.state()) {
            case OPEN -> sitting.asked().stream();
            case COLLECTING -> sitting.receivers().stream();
            case MADE, DONE, FAILED, EXPIRED -> Stream.empty();
        };
        List<String> silent = asked.map(PublicIdentity::name)
                .distinct()
                .filter(name -> !answered.contains(name))
                .toList();
        return new SittingApi.Entry(
                row.id(), sitting.keyName(), row.state(), expiry(row), answered, silent, row.detail());
    }
}
