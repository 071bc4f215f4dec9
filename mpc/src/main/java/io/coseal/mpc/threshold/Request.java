package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.Shape;
import io.coseal.wire.Bytes;
import io.coseal.wire.TypeTag;
import java.util.Collections;
import java.util.List;

/** All that a provider is ever told. None of it depends on a key or a message. */
sealed interface Request {
    /**
     * A group, under a name from which its own identifier cannot be found.
     *
     * @param token of the secret that its members joined under, and empty until they have. Any member can end a session
     *     and join it anew, and material under other MAC keys would turn a check value into equations on the key.
     */
    record Session(Bytes name, List<Integer> members, Bytes token) {
        Session under(Bytes other) {
            return new Session(name, members, other);
        }
        /** The one member that gets more than a seed. */
        int corrected() {
            return Collections.max(members);
        }
    }

    /** Answered by the session's token, and then the asker's seed. */
    @TypeTag("Join")
    record Join(Session session) implements Request {}

    /** Answered by the corrected member's share. */
    @TypeTag("Chunk")
    record Chunk(Session session, String lane, Kind kind, long index) implements Request {}

    /** Answered by a piece of the session's garbled tables. The first request fixes their shape. */
    @TypeTag("Tables")
    record Tables(Session session, Shape shape, long index) implements Request {}

    /** Answered by one byte while the session lives. */
    @TypeTag("Probe")
    record Probe(Session session) implements Request {}

    @TypeTag("Leave")
    record Leave(Session session) implements Request {}
}
