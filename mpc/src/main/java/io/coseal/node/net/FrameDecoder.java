package io.coseal.node.net;

import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/** Cuts a stream into frames, and refuses one that is too large by its length alone. */
final class FrameDecoder extends LengthFieldBasedFrameDecoder {
    FrameDecoder() {
        super(Frame.LARGEST, 0, Integer.BYTES, 0, Integer.BYTES, true);
    }

    /** Of a frame that has not all arrived. */
    int bytesHeld() {
        return actualReadableBytes();
    }
}
