package io.coseal.core;

import org.bouncycastle.crypto.digests.SHAKEDigest;

/** The standard's extendable-output functions, G and H, over the concatenation of their inputs. */
public final class Shake implements Wipeable {
    private final SHAKEDigest sponge;

    private Shake(int strength, byte[]... inputs) {
        sponge = new SHAKEDigest(strength);
        for (byte[] input : inputs) {
            sponge.update(input, 0, input.length);
        }
    }

    /** SHAKE128. */
    static Shake g(byte[]... inputs) {
        return new Shake(128, inputs);
    }

    /** SHAKE256. */
    public static Shake h(byte[]... inputs) {
        return new Shake(256, inputs);
    }

    public byte[] squeeze(int length) {
        byte[] output = new byte[length];
        sponge.doOutput(output, 0, length);
        return output;
    }

    @Override
    public void wipe() {
        sponge.reset();
    }
}
