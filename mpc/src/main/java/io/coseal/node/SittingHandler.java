package io.coseal.node;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.EngineSigning;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.OneTimeSigner;
import io.coseal.mpc.protocol.PartySigner;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.run.RunAdmission;
import io.coseal.node.run.RunSubject;
import io.coseal.node.sitting.CustodianAnswer;
import io.coseal.node.sitting.Sitting;
import io.coseal.node.store.PolicyStore;
import io.coseal.node.store.ShareStore;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * This node's part as a computing node. All that it keeps of a sitting is a one-time key, in memory, until the
 * task is done or the window closes. Without that key the custodians' answers are of no use to anyone.
 */
final class SittingHandler {
    private static final int MOST_OPEN = 64;

    /** Of all open sittings together. Their signatures cannot be pared down, as the digest covers them. */
    private static final int MOST_BYTES = 24 << 20;

    private final LocalIdentity local;
    private final ShareStore shares;
    private final PolicyStore policies;
    private final RequestSigner signer;
    private final RunAdmission runs;
    private final AuditLog audit;
    private final Clock clock;
    private final Map<Bytes, Open> open = new ConcurrentHashMap<>();

    SittingHandler(
            LocalIdentity local,
            ShareStore shares,
            PolicyStore policies,
            RequestSigner signer,
            RunAdmission runs,
            AuditLog audit,
            Clock clock) {
        this.clock = clock;
        this.local = local;
        this.shares = shares;
        this.policies = policies;
        this.signer = signer;
        this.runs = runs;
        this.audit = audit;
    }

    /** Policy is applied now, so that no custodian is asked for what the nodes would refuse. */
    synchronized Signed open(Sitting sitting) {
        sitting.requireInOrder(local.roster(), clock.instant());
        Bytes digest = sitting.digest();
        if (!sitting.nodes().contains(runs.self()) || open.containsKey(digest)) {
            throw Problem.INVALID.because("it has no part in the sitting, or has opened it already");
        }
        int size = Json.bytes(sitting).length;
        if (open.size() >= MOST_OPEN
                || size + open.values().stream().mapToInt(each -> each.size).sum() > MOST_BYTES) {
            throw Problem.BUSY.because(
                    MOST_OPEN + " sittings, or 24 MiB of them, are open. Have some answered, or let them expire.");
        }
        runs.requireClear(sitting.nodes(), sitting.spec().trust());
        Open opened = new Open(sitting, size, admit(sitting));
        open.put(digest, opened);
        return local.sign(new Statement.Inbox(sitting.cluster(), digest, opened.inbox.publicKey()));
    }

    void vet(Call.VetAnswer call) {
        require(call.sitting()).vet(call.answer());
    }

    Reply close(Call.CloseSitting call) {
        try {
            return require(call.sitting()).close(call);
        } catch (CheatingException e) {
            cancel(call.sitting());
            throw Problem.REFUSED.because(
                    e.getMessage() + ". A node or one of the custodians who answered has cheated.");
        }
    }

    void cancel(Bytes digest) {
        Optional.ofNullable(open.remove(digest)).ifPresent(ended -> {
            ended.expiry.cancel();
            ended.erase();
        });
    }

    void cancelAll() {
        open.keySet().forEach(this::cancel);
    }

    private Open require(Bytes digest) {
        return Optional.ofNullable(open.get(digest))
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        "it has erased its one-time key, as it has restarted or the sitting is over. Ask again."));
    }

    private Optional<RequestSigner.Admitted> admit(Sitting sitting) {
        if (sitting.business() instanceof Sitting.Signature order) {
            ShareStore.Stored stored = shares.require(
                    sitting.keyName(), sitting.baseKey().orElseThrow().epoch().transcript());
            if (!sitting.baseKey().equals(Optional.of(stored.key()))) {
                throw Problem.CONFLICT.because("it holds another record of key " + sitting.keyName());
            }
            byte[] message = order.message().toArray();
            return Optional.of(signer.admit(stored, sitting.nodes(), order.request(), order.approval(), message));
        }
        Sitting.NewEpoch epoch = (Sitting.NewEpoch) sitting.business();
        if (Duration.between(epoch.time(), clock.instant()).abs().compareTo(Statement.CLOCK_SKEW) > 0) {
            throw Problem.REFUSED.because("the new epoch's time is out of range. Check the clocks.");
        }
        if (sitting.terms().isEmpty() && shares.find(sitting.keyName()).isEmpty()) {
            throw Problem.NOT_FOUND.because("it does not know the policy of key " + sitting.keyName()
                    + ". Use 'coseal key reshare', which names it.");
        }
        shares.find(sitting.keyName()).map(ShareStore.Stored::key).ifPresent(own -> {
            if (sitting.baseKey()
                    .filter(base -> base.equals(own) || own.precedes(base))
                    .isEmpty()) {
                throw Problem.CONFLICT.because("it holds another key " + own.name() + ", or a later epoch of it");
            }
        });
        return Optional.empty();
    }

    private final class Open {
        private final Sitting sitting;
        private final Bytes digest;
        private final int size;
        private final ExpiryTimer expiry;
        private final Set<String> logged = new HashSet<>();
        private final Optional<RequestSigner.Admitted> admitted;
        private final KemEnvelope.Opener inbox = new KemEnvelope.Opener(Prg.freshBytes(KemEnvelope.Opener.SEED_BYTES));
        private Optional<Reply> result = Optional.empty();
        private boolean erased;

        Open(Sitting sitting, int size, Optional<RequestSigner.Admitted> admitted) {
            this.size = size;
            this.sitting = sitting;
            this.admitted = admitted;
            digest = sitting.digest();
            expiry = new ExpiryTimer(Duration.between(clock.instant(), sitting.expires()), () -> cancel(digest));
        }

        synchronized CustodianAnswer vet(Signed signed) {
            CustodianAnswer answer = CustodianAnswer.verified(signed, sitting, local.roster(), clock.instant());
            if (erased) {
                throw CustodianAnswer.refusal(answer.custodian().name(), "is late: the sitting is over");
            }
            answer.halves().ifPresent(lent -> Arrays.fill(half(answer), 0));
            return answer;
        }

        /** A run that ends early leaves the key in place, so a retry needs no new answers. */
        synchronized Reply close(Call.CloseSitting call) {
            if (result.isEmpty()) {
                admitted.ifPresent(this::requireCurrent);
                List<CustodianAnswer> answers = vetAll(call.answers());
                LabelledHash task = LabelledHash.of("sitting")
                        .with(digest.toArray())
                        .with(local.roster().generation());
                call.answers().forEach(answer -> task.with(answer.digest().toArray()));
                Optional<KeyShare> share = sitting.lenders().map(custody -> join(answers, custody));
                try {
                    log(answers);
                    RunSubject subject = new RunSubject(
                            sitting.keyName(), sitting.nodes(), sitting.spec().trust());
                    result = Optional.of(runs.once(
                            call.run(),
                            subject,
                            List.of(committee()),
                            run -> admitted.isPresent()
                                    ? sign(run, task.digest(), share.orElseThrow())
                                    : deal(run.lane(Run.SIGNING), task.digest(), share, answers)));
                } finally {
                    share.ifPresent(KeyShare::wipe);
                }
                erase();
            }
            return result.orElseThrow();
        }

        synchronized void erase() {
            erased = true;
            inbox.wipe();
        }

        /** A retry with the same custodians adds nothing. */
        private void log(List<CustodianAnswer> answers) {
            List<String> names =
                    answers.stream().map(answer -> answer.custodian().name()).toList();
            if (!logged.containsAll(names)) {
                audit.append(new AuditEvent.Answered(sitting.keyName(), sitting.id(), names));
                logged.addAll(names);
            }
        }

        private void requireCurrent(RequestSigner.Admitted request) {
            if (!shares.find(sitting.keyName()).equals(Optional.of(request.stored()))
                    || policies.of(request.stored()).sequence() != request.policy()) {
                throw Problem.CONFLICT.because(
                        "the key's epoch or policy has changed since the sitting opened. Ask again.");
            }
        }

        private List<CustodianAnswer> vetAll(List<Signed> signed) {
            List<CustodianAnswer> answers = signed.stream().map(this::vet).toList();
            Set<PublicIdentity> seen = new HashSet<>();
            for (CustodianAnswer answer : answers) {
                if (!seen.add(answer.custodian())) {
                    throw CustodianAnswer.repeated(answer.custodian().name());
                }
            }
            if (!CustodianAnswer.areEnough(answers, sitting)) {
                throw Problem.REFUSED.because("too few custodians have answered");
            }
            return answers;
        }

        private int[] half(CustodianAnswer answer) {
            int point = sitting.lenders().orElseThrow().pointOf(answer.custodian());
            SplitShare halves = answer.halves().orElseThrow();
            return halves.open(inbox, point, digest, sitting.nodes(), runs.self(), sitting.params())
                    .orElseThrow(
                            () -> CustodianAnswer.altered(answer.custodian().name()));
        }

        /** Those who stay come first, as one who is being replaced may be hostile. t0 is on the word of the honest one among them. */
        private KeyShare join(List<CustodianAnswer> answers, CustodianCommittee custody) {
            List<CustodianAnswer> lenders = answers.stream()
                    .filter(answer -> answer.halves().isPresent())
                    .sorted(Comparator.comparing(answer -> answer.inbox().isEmpty()))
                    .limit(custody.threshold())
                    .toList();
            List<Bytes> publicKeys = lenders.stream()
                    .map(answer -> answer.halves().orElseThrow().fullPublicKey())
                    .distinct()
                    .toList();
            if (publicKeys.size() > 1) {
                throw Problem.REFUSED.because("the custodians who answered name different public keys");
            }
            return SplitShare.join(
                    FullPublicKey.decodeInFull(
                            sitting.params(), publicKeys.get(0).toArray()),
                    lenders.stream()
                            .collect(Collectors.toMap(answer -> custody.pointOf(answer.custodian()), this::half)));
        }

        /** Taking the share in runs the key check. */
        private Reply sign(Run run, byte[] task, KeyShare share) {
            GroupPlan plan =
                    new GroupPlan(committee(), sitting.spec().mode(), false, task, runs.tuningFor(sitting.nodes()));
            PartySigner once = (mu, deterministic, beforeRelease) ->
                    new OneTimeSigner(EngineSigning.start(run, plan, share)).sign(mu, deterministic, beforeRelease);
            return new Reply.Result(signer.sign(
                    admitted.orElseThrow(), admitted.orElseThrow().stored().publicKey(), once, sitting.expires()));
        }

        private Reply deal(Links links, byte[] task, Optional<KeyShare> share, List<CustodianAnswer> answers) {
            List<Bytes> inboxes = sitting.receivers().stream()
                    .flatMap(receiver ->
                            answers.stream().filter(answer -> answer.custodian().equals(receiver)))
                    .map(answer -> answer.inbox().orElseThrow())
                    .toList();
            ShareHandover handover;
            try (Engine engine = committee().group(links, task).only(links)) {
                SharedKey key = share.map(lent -> lent.loadInto(engine))
                        .orElseGet(() -> KeyCreation.generateIn(
                                engine, sitting.params(), sitting.spec().mode()));
                try {
                    int threshold = sitting.spec().custody().orElseThrow().threshold();
                    MessageRounds rounds = new MessageRounds(links, sitting.nodes());
                    handover = ShareHandover.deal(engine, rounds, key, threshold, inboxes, digest);
                } finally {
                    key.secrets().wipe();
                }
            }

            KeyRecord next = sitting.record(local.roster().generation(), handover);
            if (sitting.baseKey().filter(base -> !base.precedes(next)).isPresent()) {
                throw Problem.REFUSED.because("the custodians lent shares of another key");
            }
            Signed acknowledgement = local.sign(next);
            audit.append(AuditEvent.administered(local.roster(), ((Sitting.NewEpoch) sitting.business()).approval()));
            sitting.terms()
                    .filter(any -> sitting.base().isPresent())
                    .ifPresent(terms -> policies.adopt(next, shares.find(next.name()), terms));
            shares.putPending(acknowledgement, sitting.charter(), handover.fullPublicKey(), new byte[0]);
            return new Reply.NewShares(acknowledgement, handover);
        }

        private Committee committee() {
            return TrustSchemes.committee(sitting.spec(), sitting.nodes().ids());
        }
    }
}
