package io.coseal.node.call;

import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.SigningTask;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A service's request to one node. A run's id is the service's choice, and only routes frames. */
public sealed interface Call {
    int RUN_ID_BYTES = 16;

    /** Answered by {@link Reply.Health}. */
    @TypeTag("Status")
    record Status() implements Call {}

    /** Answered by {@link Reply.Keys}. */
    @TypeTag("ListKeys")
    record ListKeys() implements Call {}

    /** Goes to every node of the new key. Answered by an {@link Reply.Attestation} of its {@link KeyRecord}. */
    @TypeTag("CreateKey")
    record CreateKey(Bytes run, Signed approval, Optional<Signed> delivery) implements Call {}

    /** The first step of an import. Answered by an {@link Reply.Attestation} of a {@link Statement.Inbox}. */
    @TypeTag("OpenInbox")
    record OpenInbox(Signed approval) implements Call {}

    /** Shows a node that all holders have stored their shares of an epoch, so that it can erase earlier ones. */
    @TypeTag("CommitKey")
    record CommitKey(Signed key, Optional<Signed> charter) implements Call {}

    /** Passes on an administrator's {@link Statement.Installation}. */
    @TypeTag("Install")
    record Install(Signed installation) implements Call {}

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.LatestInstallation}. */
    @TypeTag("AttestInstallation")
    record AttestInstallation(String ca, Bytes nonce) implements Call {}

    /** Sets a policy or clears quarantines. Answered by an {@link Reply.Attestation} of a receipt. */
    @TypeTag("Administer")
    record Administer(Signed approval) implements Call {}

    /** Answered by an {@link Reply.Attestation} of the key's {@link Statement.Terms}. */
    @TypeTag("AttestTerms")
    record AttestTerms(String key, Bytes nonce) implements Call {}

    /** @param witnesses other nodes' {@link Statement.Terms} */
    @TypeTag("CatchUpPolicy")
    record CatchUpPolicy(Signed approval, Signed witnesses) implements Call {}

    /**
     * Goes to the dealers and to every new holder. Answered by an {@link Reply.Attestation} of the new record.
     *
     * @param base the epoch that the dealers hold, and the policy that goes with the key
     * @param epoch the new one's number
     */
    @TypeTag("Reshare")
    record Reshare(Bytes run, HeldKey base, Signed approval, List<Integer> dealers, long epoch, Instant time)
            implements Call {}

    /** Answered by {@link Reply.RosterHistory}, after the node has taken any changes that it lacked. */
    @TypeTag("SyncRoster")
    record SyncRoster(Roster.History history) implements Call {}

    /** @param transcript names the epoch */
    @TypeTag("OpenGroup")
    record OpenGroup(Bytes run, String key, Bytes transcript, List<Integer> signers) implements Call {}

    /**
     * The message follows the call in its frame. Answered by {@link Reply.Result}.
     *
     * @param approval for what the key's policy does not allow on a request alone
     * @param commission if the service asks for a caller
     */
    @TypeTag("Sign")
    record Sign(Bytes run, Signed request, Optional<Signed> approval, Optional<Commission> commission) implements Call {
        public Sign(Bytes run, Signed request, Optional<Signed> approval) {
            this(run, request, approval, Optional.empty());
        }
    }

    /** Requests that share their rounds. Each is judged by itself. Answered by {@link Reply.Several}. */
    @TypeTag("SignAll")
    record SignAll(Bytes run, List<Item> items) implements Call {
        public static final int MOST_ITEMS = SigningTask.MOST_TOGETHER;

        public record Item(Signed request, Optional<Commission> commission, Bytes message) {}

        public SignAll {
            if (items.size() > MOST_ITEMS) {
                throw Problem.TOO_LARGE.because("a call holds at most " + MOST_ITEMS + " requests");
            }
        }

        /** Only the fast mode on an engine can share rounds, and only while preprocessing is quick. */
        public static boolean suits(KeyRecord key) {
            KeySpec spec = key.spec();
            return spec.mode() == KeySpec.SigningMode.FAST
                    && !spec.trust().helperSeesKey()
                    && !spec.trust().usesObliviousTransfer()
                    && spec.signers() <= GroupPlan.SMALL_SET
                    && !key.hasClient();
        }
    }

    /** Answered by an {@link Reply.Attestation} of a {@link Statement.Inbox}. */
    @TypeTag("OpenSitting")
    record OpenSitting(Sitting sitting) implements Call {}

    /** Asks whether the node can use a custodian's answer. It keeps nothing of it. */
    @TypeTag("VetAnswer")
    record VetAnswer(Bytes sitting, Signed answer) implements Call {}

    /** Answered by {@link Reply.Result} or {@link Reply.NewShares}, and by the same again if it is repeated. */
    @TypeTag("CloseSitting")
    record CloseSitting(Bytes run, Bytes sitting, List<Signed> answers) implements Call {}

    /** Has the node erase its one-time key now. */
    @TypeTag("CancelSitting")
    record CancelSitting(Bytes sitting) implements Call {}

    @TypeTag("CloseGroup")
    record CloseGroup(Bytes run) implements Call {}

    /** Answered by an {@link Reply.Attestation} of a checkpoint. */
    @TypeTag("AttestLog")
    record AttestLog(Bytes nonce) implements Call {}

    /** Answered by a {@link Reply.Result} with the log's next bytes, or none at its end. */
    @TypeTag("ReadLog")
    record ReadLog(long offset) implements Call {}

    @TypeTag("OnRecord")
    record OnRecord(RecordCall request) implements Call {}

    /** Answered by {@link Reply.Schedules}. */
    @TypeTag("ListSchedules")
    record ListSchedules() implements Call {}

    /** Has the node look at an ACME challenge. Answered by an {@link Reply.Attestation} of a {@link Statement.Validation}, or by {@link Reply.Unmet}. */
    @TypeTag("Validate")
    record Validate(String ca, AcmeChallenge challenge, Instant expires) implements Call {}
}
