package io.coseal.mpc.provider;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.TypeTag;
import java.util.Collections;
import java.util.List;

/** All that a provider is ever told. None of it depends on a key or a message. */
sealed interface ProviderRequest {
    /**
     * A group, under a name from which its own identifier cannot be found.
     *
     * @param token of the secret that its members joined under, and empty until they have. Any member can end a session
     *     and join it anew, and material under other MAC keys would turn a check value into equations on the key.
     */
    record Session(Bytes name, List<Integer> members, Bytes token) {
        public Session under(Bytes other) {
            return new Session(name, members, other);
        }
        /** The one member that gets more than a seed. */
        public int corrected() {
            return Collections.max(members);
        }
    }

    /** Answered by the session's token, and then the asker's seed. */
    @TypeTag("Join")
    record Join(Session session) implements ProviderRequest {}

    /** Answered by the corrected member's share. */
    @TypeTag("Chunk")
    record Chunk(Session session, String lane, ChunkKind kind, long index) implements ProviderRequest {}

    /** Answered by a piece of the session's garbled tables. The first request fixes their shape. */
    @TypeTag("Tables")
    record Tables(Session session, BatchShape shape, long index) implements ProviderRequest {}

    /** Answered by one byte while the session lives. */
    @TypeTag("Probe")
    record Probe(Session session) implements ProviderRequest {}

    @TypeTag("Leave")
    record Leave(Session session) implements ProviderRequest {}
}
