package io.coseal.wire.statement;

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
    private static final int MU_BYTES = 64;

    public SignOptions {
        if (context.length() > LARGEST_CONTEXT) {
            throw Problem.INVALID.because("a context has at most " + LARGEST_CONTEXT + " bytes");
        }
        if (externalMu && context.length() > 0) {
            throw Problem.INVALID.because("μ covers the context already, so give only one of them");
        }
    }

    public void requireFit(KeyRecord key, byte[] message) {
        if (deterministic && key.spec().mode() != KeySpec.SigningMode.STRICT) {
            throw Problem.REFUSED.because("only a key in strict mode signs deterministically");
        }
        if (externalMu && key.spec().purpose() != KeySpec.Purpose.RAW) {
            throw Problem.REFUSED.because("a ca key never signs a bare μ");
        }
        if (key.hasClient() && !externalMu) {
            throw Problem.REFUSED.because("the server of this key must see only μ, so send that and not the message");
        }
        if (externalMu && message.length != MU_BYTES) {
            throw Problem.INVALID.because("μ has " + MU_BYTES + " bytes, not " + message.length);
        }
    }
}
