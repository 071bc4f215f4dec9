package io.coseal.signer.port;

import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.util.AsciiString;

/** Limits the number of header fields too, as each takes far more memory than its bytes. */
final class RequestDecoder extends HttpRequestDecoder {
    /** An OCSP request may come in the URL. */
    private static final int LONGEST_LINE = 8 << 10;

    private static final int HEADER_BYTES = 8 << 10;
    private static final int MOST_FIELDS = 100;

    private int fields;

    RequestDecoder() {
        super(new HttpDecoderConfig().setMaxInitialLineLength(LONGEST_LINE).setMaxHeaderSize(HEADER_BYTES));
    }

    @Override
    protected HttpMessage createMessage(String[] initialLine) throws Exception {
        fields = 0;
        return super.createMessage(initialLine);
    }

    @Override
    protected AsciiString splitHeaderName(byte[] line, int start, int length) {
        if (++fields > MOST_FIELDS) {
            throw new TooLongHttpHeaderException("there are over " + MOST_FIELDS + " header fields");
        }
        return super.splitHeaderName(line, start, length);
    }
}
