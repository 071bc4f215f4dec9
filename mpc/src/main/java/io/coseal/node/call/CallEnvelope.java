package io.coseal.node.call;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The body of a call's frame: the length of the call's JSON, that JSON, and the message if there is one. */
@SuppressWarnings("ArrayRecordComponent")
public record CallEnvelope(Call call, byte[] message) {
    public static final int LARGEST_CALL = 6 << 20;

    public static CallEnvelope of(Call call) {
        return new CallEnvelope(call, new byte[0]);
    }

    public byte[] encode() {
        byte[] json = Json.bytes(call);
        return ByteBuffer.allocate(Integer.BYTES + json.length + message.length)
                .putInt(json.length)
                .put(json)
                .put(message)
                .array();
    }

    public static CallEnvelope decode(byte[] body) {
        int length = body.length < Integer.BYTES ? -1 : ByteBuffer.wrap(body).getInt();
        if (length < 0 || length > Math.min(LARGEST_CALL, body.length - Integer.BYTES)) {
            throw Problem.INVALID.because("a call is cut short, or over 6 MiB");
        }
        return new CallEnvelope(
                Json.read(new String(body, Integer.BYTES, length, UTF_8), Call.class),
                Arrays.copyOfRange(body, Integer.BYTES + length, body.length));
    }
}
