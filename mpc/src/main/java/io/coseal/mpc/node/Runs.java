package io.coseal.mpc.node;

import io.coseal.mpc.call.Call;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.net.Switchboard;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Joins runs, for sets of nodes that are allowed to work together. */
record Runs(int self, Switchboard switchboard, Quarantine quarantine) {
    Run join(Bytes id, Members members) {
        if (id.length() != Call.RUN_ID_BYTES || !members.contains(self)) {
            throw Problem.INVALID.because("the run's id is malformed, or this node has no part in the run");
        }
        quarantine.requireClear(members);
        ByteBuffer halves = ByteBuffer.wrap(id.toArray());
        return switchboard.join(new UUID(halves.getLong(), halves.getLong()), members);
    }
}
