package io.coseal.wire.crypto;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;

/**
 * How a message is to be signed.
 *
 * @param deterministic with rnd all zero, which only a {@code strict} key can do
 * @param externalMu the message is μ itself, which only a {@code raw} key takes
 */
public record SignOptions(Bytes context, boolean deterministic, boolean externalMu) {
    public static final SignOptions USUAL = new SignOptions(Bytes.EMPTY, false, false);

    private static final int LARGEST_CONTEXT = 255;

    public SignOptions {
        if (context.length() > LARGEST_CONTEXT) {
            throw Problem.INVALID.because("a context has at most " + LARGEST_CONTEXT + " bytes");
        }
        if (externalMu && context.length() > 0) {
            throw Problem.INVALID.because("μ covers the context already, so give only one of them");
        }
    }
}
