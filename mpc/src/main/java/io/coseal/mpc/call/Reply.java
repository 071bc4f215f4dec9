package io.coseal.mpc.call;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;
import java.util.List;

/** A node's answer to a {@link Call}. */
public sealed interface Reply {
    record Done() implements Reply {}

    record Failure(Problem problem, String message) implements Reply {}

    record Health(
            List<Integer> connectedPeers,
            boolean reachesProvider,
            List<List<Integer>> quarantinedSets,
            List<Stock> stocks)
            implements Reply {}

    record Keys(List<HeldKey> keys, List<PendingEpoch> pending) implements Reply {}

    record RosterHistory(Roster.History history) implements Reply {}

    /** A key's preprocessed attempts: those that are ready, and those spent in the groups that are open. */
    record Stock(String key, long ready, long spent) {}

    /** One that the node has acknowledged, but not seen all others acknowledge. */
    record PendingEpoch(String key, long number) {}

    /** A statement that the node has signed. */
    record Attestation(Signed signed) implements Reply {}

    record Result(Bytes bytes) implements Reply {}

    /** @param terms the approved proposal that set the key's policy last, or else the one that made the key */
    record HeldKey(Signed key, Signed charter, Signed terms) {
        public boolean isSameAs(HeldKey other) {
            return key.statement().equals(other.key.statement())
                    && terms.statement().equals(other.terms.statement());
        }
    }
}
