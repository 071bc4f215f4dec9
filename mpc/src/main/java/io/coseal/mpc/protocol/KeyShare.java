package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.PolyVector;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import java.util.Arrays;

/** One node's Shamir share of a key's secrets, as it is stored. */
public final class KeyShare implements Wipeable {
    private final FullPublicKey publicKey;
    private final int[] values;

    /** Takes the array without copying it. */
    public KeyShare(FullPublicKey publicKey, int[] values) {
        if (values.length != SharedKey.length(publicKey.params())) {
            throw new IllegalArgumentException("not a share of an " + publicKey.params() + " key");
        }
        this.publicKey = publicKey;
        this.values = values;
    }

    public FullPublicKey publicKey() {
        return publicKey;
    }

    /** The array itself. */
    public int[] values() {
        return values;
    }

    /** The share of s1, followed by that of s2. The caller wipes it. */
    public PolyVector s() {
        return PolyVector.wrap(Arrays.copyOf(values, SharedKey.shortLength(publicKey.params())));
    }

    /** The caller wipes the result. */
    public byte[] encode() {
        return Packing.bytes(values);
    }

    /** Where shares have no redundancy, only the key check shows that each party has put in its own. */
    public SharedKey loadInto(Engine engine) {
        return load(engine, engine.hasMacs());
    }

    SharedKey load(Engine engine, boolean check) {
        SharedKey key = new SharedKey(publicKey, engine.load(values));
        try {
            if (check) {
                KeyCheck.run(engine, key);
            }
            return key;
        } catch (RuntimeException e) {
            key.secrets().wipe();
            throw e;
        }
    }

    @Override
    public void wipe() {
        Arrays.fill(values, 0);
    }
}
