package io.coseal.wire;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Everything that an identity signs. Each names its cluster, and its JSON names its type. */
public sealed interface Statement
        permits Statement.Login,
                Statement.SignRequest,
                Statement.Receipt,
                Statement.Terms,
                Statement.Installation,
                Statement.Checkpoint,
                Proposal,
                KeyRecord {
    Bytes cluster();

    /** Lets its bearer call the service as the signer. It is worth nothing at a node. */
    record Login(Bytes cluster, Instant expires) implements Statement {}

    /**
     * A requester's order to sign one message.
     *
     * @param messageDigest SHA-512
     */
    record SignRequest(Bytes cluster, String key, Bytes messageDigest, Bytes context, Instant expires)
            implements Statement {
        public static final int LARGEST_MESSAGE = 16 << 20;
        public static final int LARGEST_CONTEXT = 255;

        private static final Duration LIFETIME = Duration.ofMinutes(5);

        public SignRequest {
            if (context.length() > LARGEST_CONTEXT) {
                throw Problem.INVALID.because("a context has at most " + LARGEST_CONTEXT + " bytes");
            }
        }

        public static SignRequest of(Roster roster, String key, byte[] message, Bytes context) {
            if (message.length > LARGEST_MESSAGE) {
                throw Problem.TOO_LARGE.because("a message has at most 16 MiB");
            }
            return new SignRequest(
                    roster.cluster(),
                    key,
                    Bytes.digestOf(message),
                    context,
                    Instant.now().plus(LIFETIME));
        }
    }

    /** A node's word that it has carried out the proposal with this digest. */
    record Receipt(Bytes cluster, Bytes proposalDigest) implements Statement {}

    /**
     * A node's word on which approved proposal sets a key's policy there now.
     *
     * @param nonce the asker's, which shows that the word is fresh
     */
    record Terms(Bytes cluster, String key, Bytes proposalDigest, Bytes nonce) implements Statement {}

    /** An administrator's word on the chain of a CA that an outside issuer certified. */
    record Installation(Bytes cluster, String ca, List<Bytes> certificates) implements Statement {}

    /**
     * A node's word on where its audit log ends.
     *
     * @param nonce the auditor's, which shows that the word is fresh; empty in a stored checkpoint
     */
    record Checkpoint(Bytes cluster, long entries, Bytes head, Bytes nonce) implements Statement {}
}
