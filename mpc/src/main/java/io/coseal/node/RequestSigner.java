package io.coseal.node;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.PartySigner;
import io.coseal.mpc.protocol.SigningTask;
import io.coseal.node.audit.Attribution;
import io.coseal.node.audit.AuditEntry;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.policy.PolicyCheck;
import io.coseal.node.policy.RateLimit;
import io.coseal.node.record.CallerCheck;
import io.coseal.node.record.RecordDatabase;
import io.coseal.node.record.SigningRecord;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.KeyTestMessage;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Invariant "untrusted service": authenticates the requester, parses the bytes, applies the policy, computes μ, logs, and only then signs. */
final class RequestSigner {

    private static final Duration TIME_TO_FINISH = Duration.ofMinutes(5);

    /** Keeps a flood of bad requests from filling the disk. */
    private static final int LOGGED_REFUSALS_A_MINUTE = 60;

    private static final int LONGEST_REASON = 1000;
    private static final int KEY_TESTS_A_MINUTE = 300;

    private final Map<PublicIdentity, RateLimit> keyTests = new ConcurrentHashMap<>();
    private final Roster roster;
    private final PolicyStore policies;
    private final CallerCheck callers;
    private final SigningRecord record;
    private final AuditLog audit;
    private final Clock clock;
    private final RateLimit refusals = new RateLimit(LOGGED_REFUSALS_A_MINUTE, System::nanoTime);

    /** The digests of the requests whose refusal was logged last. */
    private final Deque<Bytes> refused = new ArrayDeque<>();

    RequestSigner(Roster roster, PolicyStore policies, RecordDatabase database, AuditLog audit, Clock clock) {
        this.clock = clock;
        this.roster = roster;
        this.policies = policies;
        this.audit = audit;
        callers = new CallerCheck(roster, database, clock);
        record = new SigningRecord(roster, database, clock);
    }

    /** A request that this node has agreed to, under the policy of that time. */
    @SuppressWarnings("ArrayRecordComponent")
    record Admitted(
            ShareStore.Stored stored,
            byte[] message,
            Statement.SignRequest request,
            Optional<SigningRecord.Task> task,
            AuditEvent.Releasing release,
            long policy) {}

    /** One that is on record, if its key is a built-in CA's, and ready to be signed. */
    private record Begun(
            AuditEvent.Releasing release,
            SigningTask task,
            Optional<SigningRecord.Task> recorded,
            List<AuditEntry> logged) {}

    private record Made(Begun begun, Bytes signature) {}

    Bytes sign(SigningGroups.Live live, Call.Sign call, byte[] message) {
        Admitted admitted = admit(live.stored(), live.signers(), call, message);
        return sign(admitted, live.publicKey(), live.group(), deadlineOf(admitted));
    }

    /** Signs those that all members admit. */
    Reply.Several signAll(SigningGroups.Live live, Call.SignAll call) {
        if (!Call.SignAll.suits(live.stored().key())) {
            throw Problem.INVALID.because("key " + live.stored().key().name() + " signs one message at a time");
        }
        List<Optional<Begun>> begun = new ArrayList<>();
        List<Reply> replies = new ArrayList<>();
        for (Call.SignAll.Item item : call.items()) {
            try {
                Call.Sign single = new Call.Sign(call.run(), item.request(), Optional.empty(), item.commission());
                Admitted admitted = admit(
                        live.stored(), live.signers(), single, item.message().toArray());
                begun.add(Optional.of(begin(admitted, live.publicKey(), deadlineOf(admitted))));
                replies.add(new Reply.Failure(Problem.UNAVAILABLE, "another node has refused the request"));
            } catch (CosealException e) {
                if (e.problem() == Problem.INTERNAL) {
                    throw e;
                }
                begun.add(Optional.empty());
                replies.add(new Reply.Failure(e.problem(), e.getMessage()));
            }
        }
        List<Optional<byte[]>> signatures = live.group()
                .signAll(begun.stream().map(each -> each.map(Begun::task)).toList());
        List<Made> made = new ArrayList<>();
        for (int i = 0; i < signatures.size(); i++) {
            if (signatures.get(i).isPresent()) {
                Bytes signature = Bytes.of(signatures.get(i).orElseThrow());
                made.add(new Made(begun.get(i).orElseThrow(), signature));
                replies.set(i, new Reply.Result(signature));
            }
        }
        finish(made);
        return new Reply.Several(replies);
    }

    /** For a sitting, whose custodians should not be asked for what the record rules out already. */
    Admitted admit(ShareStore.Stored stored, NodeSet signers, Signed order, Optional<Signed> approval, byte[] message) {
        Admitted admitted = admit(stored, signers, new Call.Sign(Bytes.EMPTY, order, approval), message);
        return loggingRefusal(stored.key(), order, () -> {
            admitted.task.ifPresent(record::check);
            return admitted;
        });
    }

    private Admitted admit(ShareStore.Stored stored, NodeSet signers, Call.Sign call, byte[] message) {
        KeyRecord key = stored.key();
        PolicyStore.InForce policy = policies.of(stored);
        PublicIdentity requester = roster.callerOf(call.request());
        return loggingRefusal(key, call.request(), () -> {
            Statement.SignRequest request = readRequest(call.request(), key, message);
            Optional<ToBeSigned> parsed = Optional.empty();
            Attribution by = Attribution.direct(requester.name());
            if (key.spec().purpose() == KeySpec.Purpose.RAW) {
                requireMaySignRaw(call.approval(), requester);
            } else if (KeyTestMessage.is(message)
                    && request.options().context().length() == 0
                    && call.approval().isEmpty()) {
                admitKeyTest(policy, requester);
            } else {
                call.approval().ifPresent(approval -> requireApproves(approval, key, policy, message));
                PolicyCheck check = policy.check().orElseThrow(() -> PolicyCheck.noPolicy(key.name()));
                parsed =
                        Optional.of(PolicyCheck.parse(message, request.options().context()));
                by = applyPolicy(key, check, call, requester, parsed.get());
            }
            AuditEvent.Releasing release = new AuditEvent.Releasing(
                    key.name(),
                    signers.ids(),
                    request.messageDigest(),
                    by.toString(),
                    parsed.map(ToBeSigned::kind).orElse(KeyTestMessage.is(message) ? "KeyTest" : "Raw"),
                    parsed.flatMap(RequestSigner::describe),
                    call.approval().map(roster::approversOf).orElse(List.of()));
            Optional<SigningRecord.Task> task = parsed.map(what -> new SigningRecord.Task(
                    key.name(), Bytes.of(message), what, call.request().endorsedBy(requester), call.commission()));
            return new Admitted(stored, message, request, task, release, policy.sequence());
        });
    }

    private <T> T loggingRefusal(KeyRecord key, Signed order, Supplier<T> step) {
        try {
            return step.get();
        } catch (CosealException e) {
            // The node's own failure says nothing about the request.
            if (e.problem() != Problem.INTERNAL) {
                logRefusal(key, order, e);
            }
            throw e;
        }
    }

    private synchronized void logRefusal(KeyRecord key, Signed order, CosealException refusal) {
        if (!refused.contains(order.digest()) && refusals.tryAcquire()) {
            refused.add(order.digest());
            if (refused.size() > LOGGED_REFUSALS_A_MINUTE * Statement.LONGEST_ORDER.toMinutes()) {
                refused.remove();
            }
            audit.append(new AuditEvent.Refused(key.name(), Text.brief(refusal.getMessage(), LONGEST_REASON)));
        }
    }

    Bytes sign(Admitted admitted, FullPublicKey publicKey, PartySigner signer, Instant deadline) {
        Begun begun = begin(admitted, publicKey, deadline);
        Bytes signature =
                Bytes.of(signer.sign(begun.task.mu(), begun.task.deterministic(), begun.task.beforeRelease()));
        // The server of a client's key has not seen the signature, so it cannot vouch that one was made.
        if (signature.length() > 0) {
            finish(List.of(new Made(begun, signature)));
        }
        return signature;
    }

    /** The requester picks the expiry, and must not be able to end a run halfway with it. */
    private static Instant deadlineOf(Admitted admitted) {
        return admitted.request.expires().plus(TIME_TO_FINISH);
    }

    private Begun begin(Admitted admitted, FullPublicKey publicKey, Instant deadline) {
        SignOptions options = admitted.request.options();
        byte[] mu = options.externalMu()
                ? admitted.message
                : publicKey.mu(options.context().toArray(), admitted.message);
        Optional<SigningRecord.Task> recorded = admitted.task.filter(
                task -> loggingRefusal(admitted.stored.key(), task.request(), () -> record.begin(task)));
        List<AuditEntry> logged = new CopyOnWriteArrayList<>();
        Runnable beforeRelease = () -> {
            // The call may have waited behind others.
            if (policies.of(admitted.stored).sequence() != admitted.policy || deadline.isBefore(clock.instant())) {
                throw Problem.UNAVAILABLE.because("the policy changed, or the request expired, while it waited");
            }
            logged.add(audit.append(admitted.release));
        };
        return new Begun(
                admitted.release, new SigningTask(mu, options.deterministic(), beforeRelease), recorded, logged);
    }

    /** With one write to the log, and one to the record. */
    private void finish(List<Made> made) {
        Iterator<AuditEntry> lines = audit.append(made.stream()
                        .map(each -> each.begun.release)
                        .map(release -> new AuditEvent.Completed(release.key(), release.signers(), release.digest()))
                        .toList())
                .iterator();
        List<SigningRecord.Finished> finished = new ArrayList<>();
        for (Made each : made) {
            each.begun.logged.add(lines.next());
            each.begun.recorded.ifPresent(
                    task -> finished.add(new SigningRecord.Finished(task, each.signature, each.begun.logged)));
        }
        record.finishAll(finished);
    }

    /** A replay within the expiry signs the same message again, with a fresh nonce. A retry needs that. */
    private Statement.SignRequest readRequest(Signed signed, KeyRecord key, byte[] message) {
        Statement.SignRequest request = roster.read(signed, Statement.SignRequest.class);
        Statement.requireUnexpired("request", request.expires(), Statement.LONGEST_ORDER, clock.instant());
        if (!request.key().equals(key.name()) || !request.messageDigest().equals(Bytes.digestOf(message))) {
            throw Problem.REFUSED.because("the requester asked for another key or another message");
        }
        key.requireTakes(request.options(), message);
        return request;
    }

    private void requireMaySignRaw(Optional<Signed> approval, PublicIdentity requester) {
        if (approval.isPresent()) {
            throw Problem.REFUSED.because("a key of purpose raw takes no approval");
        }
        if (roster.services().contains(requester)) {
            throw Problem.REFUSED.because("a service's own identity cannot use a key of purpose raw");
        }
    }

    /** A new key is tested before it has a policy. */
    private void admitKeyTest(PolicyStore.InForce policy, PublicIdentity requester) {
        policy.check().ifPresent(check -> check.requireServes(requester, roster));
        if (!keyTests.computeIfAbsent(requester, any -> new RateLimit(KEY_TESTS_A_MINUTE, System::nanoTime))
                .tryAcquire()) {
            throw Problem.BUSY.because("over " + KEY_TESTS_A_MINUTE + " key tests a minute. Try again later.");
        }
    }

    private void requireApproves(Signed approval, KeyRecord key, PolicyStore.InForce policy, byte[] message) {
        Proposal proposal = roster.approved(approval, clock.instant());
        Administration.requireFor(key, proposal);
        if (!(proposal.act() instanceof Act.SignForCa act && act.toBeSigned().equals(Bytes.of(message)))) {
            throw Problem.REFUSED.because("the approval is not for these bytes");
        }
        // Setting a policy withdraws the approvals from before it.
        if (proposal.sequence() <= policy.sequence()) {
            throw Problem.REFUSED.because(Proposal.overtaken().getMessage());
        }
    }

    private Attribution applyPolicy(
            KeyRecord key, PolicyCheck check, Call.Sign call, PublicIdentity requester, ToBeSigned parsed) {
        boolean approved = call.approval().isPresent();
        CallerCheck.Asker asker = approved && call.commission().isEmpty()
                ? new CallerCheck.Asker(Attribution.direct(requester.name()), PolicyCheck.Role.of(requester, roster))
                : callers.identify(key, check, requester, call.commission(), parsed);
        check.admit(parsed, approved, asker.role());
        return asker.attribution();
    }

    private static Optional<AuditEvent.IssuedCertificate> describe(ToBeSigned parsed) {
        return parsed instanceof ToBeSigned.Cert cert
                ? Optional.of(new AuditEvent.IssuedCertificate(
                        cert.serial(), Names.format(cert.tbs().getSubject()), cert.alternativeNameTexts()))
                : Optional.empty();
    }
}
