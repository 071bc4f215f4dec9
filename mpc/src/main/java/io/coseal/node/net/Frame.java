package io.coseal.node.net;

import io.coseal.node.call.CallEnvelope;
import io.coseal.wire.statement.Statement;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/**
 * One unit on a connection: a 4-byte length, then the version, kind, id, lane and topic, then the body.
 *
 * @param id of a run or of a call
 */
@SuppressWarnings("ArrayRecordComponent")
public record Frame(Kind kind, UUID id, int lane, int topic, byte[] body) {
    /** Room for the largest message to be signed, and its call. */
    public static final int LARGEST = Statement.SignRequest.LARGEST_MESSAGE + CallEnvelope.LARGEST_CALL;

    static final int HEADER_BYTES = 20;
    private static final byte VERSION = 1;

    public enum Kind {
        PING(1),
        PONG(2),
        /** A protocol message of a run. */
        MESSAGE(3),
        /** The sender has left a run. */
        LEAVE(4),
        CALL(5),
        REPLY(6),
        /** A node's roster, for a provider or a combiner, which no service talks to. To a service it is empty, and says that the roster has changed. */
        ROSTER(7),
        /** The sender is at work with other members of a run. */
        PROGRESS(8);

        private final int code;

        Kind(int code) {
            this.code = code;
        }
    }

    public static Frame of(Kind kind, UUID id, byte[] body) {
        return new Frame(kind, id, 0, 0, body);
    }

    void wipe() {
        Arrays.fill(body, (byte) 0);
    }

    ByteBuf encode() {
        ByteBuffer header = ByteBuffer.allocate(Integer.BYTES + HEADER_BYTES)
                .putInt(HEADER_BYTES + body.length)
                .put(VERSION)
                .put((byte) kind.code)
                .putLong(id.getMostSignificantBits())
                .putLong(id.getLeastSignificantBits())
                .put((byte) lane)
                .put((byte) topic);
        return Unpooled.wrappedBuffer(header.array(), body);
    }

    /** Reads what follows the length. */
    static Frame decode(ByteBuf in) {
        if (in.readableBytes() < HEADER_BYTES || in.readByte() != VERSION) {
            throw new CorruptedFrameException("a frame is cut short, or of another version");
        }
        int code = in.readByte();
        Kind kind = Arrays.stream(Kind.values())
                .filter(known -> known.code == code)
                .findFirst()
                .orElseThrow(() -> new CorruptedFrameException("a frame is of unknown kind " + code));
        UUID id = new UUID(in.readLong(), in.readLong());
        Frame frame = new Frame(kind, id, in.readUnsignedByte(), in.readUnsignedByte(), ByteBufUtil.getBytes(in));
        // The body may be a share, and the buffer goes back to a pool.
        in.setZero(in.readerIndex(), in.readableBytes());
        return frame;
    }
}
