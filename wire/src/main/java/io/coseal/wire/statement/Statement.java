package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Everything that an identity signs. Each names its cluster, and its JSON names its type. */
public sealed interface Statement
        permits Statement.Login,
                Statement.SignRequest,
                Statement.Receipt,
                Statement.Terms,
                Statement.Installation,
                Statement.InstallationDate,
                Statement.LatestInstallation,
                Statement.Inbox,
                Statement.Delivery,
                Statement.Answer,
                Statement.Checkpoint,
                Statement.RevocationOrder,
                Statement.Recorded,
                Statement.Witnessed,
                Statement.History,
                Statement.Validation,
                CertificateOrder,
                Proposal,
                KeyRecord,
                Membership {
    /** How far ahead of this machine's clock another's may be. */
    Duration CLOCK_SKEW = Duration.ofMinutes(5);

    /** How long a caller's request or order is good for. */
    Duration ORDER_LIFETIME = Duration.ofMinutes(5);

    /** The longest that a node accepts. */
    Duration LONGEST_ORDER = Duration.ofMinutes(15);

    Bytes cluster();

    static void requireUnexpired(String what, Instant expires, Duration longest, Instant now) {

        if (expires.isBefore(now)) {
            throw Problem.REFUSED.because(
                    "the " + what + " expired at " + expires + ". Make a new one, or check the clocks.");
        }
        if (expires.isAfter(now.plus(longest).plus(CLOCK_SKEW))) {
            throw Problem.REFUSED.because(
                    "the " + what + " expires too far ahead, at " + expires + ". Check the clocks.");
        }
    }

    /** Lets its bearer call the service as the signer. It is worth nothing at a node. */
    @TypeTag("Login")
    record Login(Bytes cluster, Instant expires, boolean readOnly) implements Statement {}

    /**
     * A requester's order to sign one message.
     *
     * @param messageDigest SHA-512
     */
    @TypeTag("SignRequest")
    record SignRequest(Bytes cluster, String key, Bytes messageDigest, SignOptions options, Instant expires)
            implements Statement {
        public static final int LARGEST_MESSAGE = 16 << 20;

        public static SignRequest of(Bytes cluster, String key, byte[] message, SignOptions options, Instant now) {
            if (message.length > LARGEST_MESSAGE) {
                throw Problem.TOO_LARGE.because("a message has at most 16 MiB");
            }
            return new SignRequest(cluster, key, Bytes.digestOf(message), options, now.plus(ORDER_LIFETIME));
        }
    }

    /** A node's word that it has carried out the proposal with this digest. */
    @TypeTag("Receipt")
    record Receipt(Bytes cluster, Bytes proposalDigest) implements Statement {}

    /**
     * A node's word on what it holds now of one key, and on its roster.
     *
     * @param recordDigest of the epoch that it has committed, and empty if there is none
     * @param proposalDigest of the approved proposal that sets the key's policy
     * @param pending whether it holds a share of another epoch too
     * @param nonce the asker's, which shows that the word is fresh
     */
    @TypeTag("Terms")
    record Terms(
            Bytes cluster,
            String rosterFingerprint,
            String key,
            Bytes recordDigest,
            Bytes proposalDigest,
            boolean pending,
            Bytes nonce)
            implements Statement {}

    /** A node's one-time ML-KEM key, for the import or the sitting with this digest. */
    @TypeTag("Inbox")
    record Inbox(Bytes cluster, Bytes proposalDigest, Bytes publicKey) implements Statement {}

    /** An administrator's shares of a key, each encrypted to a node's {@link Inbox}. */
    @TypeTag("Delivery")
    record Delivery(Bytes cluster, Bytes proposalDigest, Bytes dealing) implements Statement {}

    /** A custodian's one message to a sitting. */
    @TypeTag("Answer")
    record Answer(Bytes cluster, Bytes sitting, Bytes contents) implements Statement {}

    /** An administrator's word on the chain of a CA that an outside issuer certified. */
    @TypeTag("Installation")
    record Installation(Bytes cluster, String ca, List<Bytes> certificates) implements Statement {}

    /** When an administrator signed the {@link Installation} with this digest. It travels as {@link InstallationTimestamp} says. */
    @TypeTag("InstallationDate")
    record InstallationDate(Bytes cluster, Bytes digest, Instant time) implements Statement {}

    /**
     * A node's word on the last {@link Installation} of a CA that it has taken.
     *
     * @param digest empty if it has taken none
     * @param dated the latest {@link InstallationDate} that it has seen for the CA
     * @param nonce the asker's, which shows that the word is fresh
     */
    @TypeTag("LatestInstallation")
    record LatestInstallation(Bytes cluster, String ca, Bytes digest, Optional<Instant> dated, Bytes nonce)
            implements Statement {}

    /**
     * A node's word on where its audit log ends.
     *
     * @param nonce the auditor's, which shows that the word is fresh; empty in a stored checkpoint
     */
    @TypeTag("Checkpoint")
    record Checkpoint(Bytes cluster, long entries, Bytes head, Bytes nonce) implements Statement {}

    /**
     * A caller's order to revoke certificates, or to release them.
     *
     * @param others further serials
     */
    @TypeTag("RevocationOrder")
    record RevocationOrder(
            Bytes cluster,
            String ca,
            String serial,
            RevocationReason reason,
            Instant expires,
            Optional<Instant> invalidSince,
            Optional<List<String>> others)
            implements Statement {
        public RevocationOrder(Bytes cluster, String ca, String serial, RevocationReason reason, Instant expires) {
            this(cluster, ca, serial, reason, expires, Optional.empty(), Optional.empty());
        }

        public List<String> serials() {
            return Stream.concat(Stream.of(serial), others.orElse(List.of()).stream())
                    .toList();
        }
    }

    /** The service's word on a fact. */
    @TypeTag("Recorded")
    record Recorded(Bytes cluster, Fact fact) implements Statement {}

    /** A node's word that the proposal with this digest had the quorum of the administrators then in office. */
    @TypeTag("Witnessed")
    record Witnessed(Bytes cluster, Bytes proposalDigest) implements Statement {}

    /**
     * A node's word on what it has on record of one serial. Nothing in it is ever taken back, so it needs no nonce.
     *
     * @param cas the names of the key's CA
     * @param entries its audit log's lines on that serial
     */
    @TypeTag("History")
    record History(
            Bytes cluster, List<String> cas, String serial, Optional<Revocation> revocation, List<String> entries)
            implements Statement {}

    /**
     * A node's word that it has seen a challenge met.
     *
     * @param policyDigest of the {@link AcmePolicy} that it went by, so that a new one ends this
     */
    @TypeTag("Validation")
    record Validation(Bytes cluster, String ca, Bytes policyDigest, AcmeChallenge challenge, Instant expires)
            implements Statement {
        public static final Duration LIFETIME = Duration.ofHours(1);
    }
}
