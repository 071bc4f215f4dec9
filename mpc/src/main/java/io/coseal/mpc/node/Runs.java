package io.coseal.mpc.node;

import io.coseal.mpc.call.Call;
import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.net.Network;
import io.coseal.mpc.protocol.Evaluation;
import io.coseal.mpc.protocol.Tuning;
import io.coseal.wire.Bytes;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Joins runs, for sets of nodes that are allowed to work together. */
record Runs(int self, Network network, Quarantine quarantine, Optional<Evaluation> evaluation) {
    Tuning tuningFor(Members members) {
        return new Tuning(network.slowestRoundTrip(members), evaluation, Optional.empty());
    }

    Run join(Bytes id, Members members, KeySpec.Trust trust) {
        if (id.length() != Call.RUN_ID_BYTES || !members.contains(self)) {
            throw Problem.INVALID.because("the run's id is malformed, or this node has no part in the run");
        }
        quarantine.requireClear(members);
        ByteBuffer halves = ByteBuffer.wrap(id.toArray());
        return network.join(
                new UUID(halves.getLong(), halves.getLong()),
                trust == KeySpec.Trust.COMBINER ? members.union(Members.of(Roster.NodeEntry.COMBINER)) : members);
    }

    /** @param signingSets those that work on shares within the run, and so are quarantined along with it */
    <T> T once(Bytes id, Members members, KeySpec.Trust trust, List<Members> signingSets, Function<Run, T> protocol) {
        signingSets.forEach(quarantine::requireClear);
        try (Run run = join(id, members, trust)) {
            return protocol.apply(run);
        } catch (AbortException e) {
            Stream.concat(Stream.of(members), signingSets.stream()).forEach(set -> quarantine.judge(set, e));
            throw e;
        }
    }
}
