package io.coseal.node.call;

import io.coseal.mpc.custody.ShareHandover;
import io.coseal.node.record.CrlState;
import io.coseal.node.record.RecordSet;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.PoolLevel;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TransferProgress;
import io.coseal.wire.statement.Vitals;
import io.coseal.wire.x509.SignedCrl;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A node's answer to a {@link Call}. */
public sealed interface Reply {
    @TypeTag("Done")
    record Done() implements Reply {}

    @TypeTag("Failure")
    record Failure(Problem problem, String message) implements Reply {}

    /** A node of the first release gives none of the optional fields. */
    @TypeTag("Health")
    record Health(
            List<Integer> connectedPeers,
            boolean reachesProvider,
            List<List<Integer>> quarantinedSets,
            List<PoolLevel> stocks,
            Optional<Incidents> incidents,
            Optional<Vitals> vitals,
            Optional<List<TransferProgress>> progress)
            implements Reply {}

    /** @param pending later epochs that the node has acknowledged, each with its own signature alone */
    @TypeTag("Keys")
    record Keys(List<HeldKey> keys, List<HeldKey> pending) implements Reply {
        /**
         * Puts together the pending epochs that all of their holders have acknowledged. The old nodes may have erased
         * their shares on such a record, so it must not depend on the service that first gathered it.
         */
        public static List<HeldKey> completeAmong(Collection<Keys> replies, Roster roster) {
            Map<Bytes, HeldKey> merged = new HashMap<>();
            replies.forEach(reply -> reply.pending.forEach(held -> merged.merge(
                    held.key().statement(),
                    held,
                    (a, b) -> new HeldKey(a.key().merge(b.key()), a.charter(), a.terms()))));
            return merged.values().stream()
                    .filter(held -> roster.isChartered(held.key(), held.charter()))
                    .toList();
        }
    }

    @TypeTag("RosterHistory")
    record RosterHistory(Roster.History history) implements Reply {}

    /** A statement that the node has signed. */
    @TypeTag("Attestation")
    record Attestation(Signed signed) implements Reply {}

    @TypeTag("Result")
    record Result(Bytes bytes) implements Reply {}

    /** A {@link Result} or a {@link Failure} for each request, in their order. */
    @TypeTag("Several")
    record Several(List<Reply> replies) implements Reply {}

    /** A custodian key's next epoch, which the nodes have signed and the custodians have yet to. */
    @TypeTag("NewShares")
    record NewShares(Signed record, ShareHandover handover) implements Reply {}

    /** @param digests as {@link RecordSet#digests} gives them */
    @TypeTag("Holdings")
    record Holdings(List<Bytes> digests, List<CrlState> crls) implements Reply {}

    @TypeTag("Entries")
    record Entries(RecordSet.Page page) implements Reply {}

    @TypeTag("Crl")
    record Crl(SignedCrl crl) implements Reply {}

    /** @param approvals each key's standing approval for refreshes */
    @TypeTag("Schedules")
    record Schedules(List<Signed> approvals) implements Reply {}

    @TypeTag("Unmet")
    record Unmet(AcmeChallenge.Fault fault, String detail) implements Reply {}
}
