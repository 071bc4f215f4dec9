package io.coseal.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.wire.Bytes;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FrameTest {
    /** Netty's buffers are pooled, and would keep a share until they were next used. */
    @Test
    void decodingLeavesNoCopyOfTheBodyInTheBuffer() {
        byte[] share = Bytes.random(40).toArray();
        byte[] received = ByteBufUtil.getBytes(
                Frame.of(Frame.Kind.MESSAGE, new UUID(1, 2), share).encode().skipBytes(Integer.BYTES));

        assertThat(Frame.decode(Unpooled.wrappedBuffer(received)).body()).isEqualTo(share);
        assertThat(Arrays.copyOfRange(received, Frame.HEADER_BYTES, received.length))
                .containsOnly(0);
    }
}
