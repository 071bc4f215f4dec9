package io.coseal.node.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Revocation;
import java.util.List;
import java.util.Optional;

/** Something that a node did or refused. */
public sealed interface AuditEvent {
    /**
     * The node is about to give out its part of a signature.
     *
     * @param digest SHA-512 of the message
     * @param requester an {@link Attribution}
     */
    @TypeTag("Releasing")
    record Releasing(
            String key,
            List<Integer> signers,
            Bytes digest,
            String requester,
            String kind,
            Optional<IssuedCertificate> certificate,
            List<String> approvers)
            implements AuditEvent {}

    /** The signature verified, so every one of the signers must have logged its release. */
    @TypeTag("Completed")
    record Completed(String key, List<Integer> signers, Bytes digest) implements AuditEvent {}

    /** These custodians lent their shares. */
    @TypeTag("Answered")
    record Answered(String key, String sitting, List<String> custodians) implements AuditEvent {}

    /** A refused request, or a run that ended early. Released clients read no other kind of event. */
    @TypeTag("Refused")
    record Refused(String key, String reason) implements AuditEvent {}

    /** @param act the JSON of an {@link Act}, or of a {@link Revoked} */
    @TypeTag("Administered")
    record Administered(String proposal, Optional<String> key, String act, List<String> approvers)
            implements AuditEvent {
        private record Typed(String type) {}

        public Optional<Revoked> revoked() {
            return Json.readIgnoringUnknown(act.getBytes(UTF_8), Typed.class)
                            .type
                            .equals(Revoked.TYPE)
                    ? Optional.of(Json.read(act, Revoked.class))
                    : Optional.empty();
        }
    }

    /**
     * The node has stored a revocation. It goes inside an {@link Administered}, for the sake of released clients.
     *
     * @param caller an {@link Attribution}
     */
    @TypeTag(Revoked.TYPE)
    record Revoked(Revocation entry, String caller) {
        private static final String TYPE = "Revoked";
    }

    static AuditEvent administered(Roster roster, Signed approval) {
        Proposal proposal = approval.unverified(Proposal.class);
        return new Administered(
                approval.id(), proposal.key(), Json.write(proposal.act()), roster.pastApproversOf(approval));
    }

    @TypeTag("Quarantined")
    record Quarantined(List<Integer> signers, String reason) implements AuditEvent {}

    /** @param serial in hexadecimal */
    record IssuedCertificate(String serial, String subject, List<String> names) {}
}
