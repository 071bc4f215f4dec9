package io.coseal.mpc.protocol;

import io.coseal.core.BitPacking;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WholeKey;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.NodeSet;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;

/** A key's secrets in one place, in the layout of a share. Invariant "no assembly" allows this to the importing client and the combiner alone. */
public final class WholeSecrets implements AutoCloseable {
    private final FullPublicKey publicKey;
    private final int[] values;

    private WholeSecrets(FullPublicKey publicKey, int[] values) {
        this.publicKey = publicKey;
        this.values = values;
    }

    public static WholeSecrets of(WholeKey key) {
        try (WipeScope scratch = new WipeScope()) {
            int[] k = scratch.add(BitPacking.unpack(key.k(), SharedKey.K_VALUES, SharedKey.K_VALUE_BITS));
            IntBuffer values = IntBuffer.allocate(
                            SharedKey.length(key.publicKey().params()))
                    .put(key.s1().coefficients())
                    .put(key.s2().coefficients())
                    .put(k)
                    .put(scratch.add(SeedTag.of(k)));
            return new WholeSecrets(key.publicKey(), values.array());
        }
    }

    /** @throws CheatingException if they fail the key check */
    public static WholeSecrets assemble(NodeSet holders, List<KeyShare> shares) {
        WholeSecrets whole = new WholeSecrets(
                shares.get(0).publicKey(),
                Shamir.interpolate(
                        holders, shares.stream().map(KeyShare::values).toList(), 0));
        if (!whole.passesKeyCheck()) {
            whole.close();
            throw KeyCheck.failure();
        }
        return whole;
    }

    /** In the holders' order. */
    public List<KeyShare> deal(int degree, NodeSet holders) {
        return Shamir.deal(values, degree, holders).stream()
                .map(share -> new KeyShare(publicKey, share))
                .toList();
    }

    @Override
    public void close() {
        Arrays.fill(values, 0);
    }

    private boolean passesKeyCheck() {
        ParameterSet params = publicKey.params();
        int s1End = params.l() * ParameterSet.N;
        int s2End = SharedKey.shortLength(params);
        int kEnd = s2End + SharedKey.K_VALUES;
        try (WipeScope scratch = new WipeScope()) {
            PolyVector s1 = scratch.add(PolyVector.wrap(Arrays.copyOf(values, s1End)));
            PolyVector s2 = scratch.add(PolyVector.wrap(Arrays.copyOfRange(values, s1End, s2End)));
            int[] tag = scratch.add(SeedTag.of(scratch.add(Arrays.copyOfRange(values, s2End, kEnd))));
            PolyVector t = scratch.add(scratch.add(publicKey.a().times(s1)).plus(s2));
            return Arrays.equals(t.coefficients(), publicKey.t().coefficients())
                    && s1.isBelow(params.eta() + 1)
                    && s2.isBelow(params.eta() + 1)
                    && Arrays.equals(tag, 0, tag.length, values, kEnd, values.length);
        }
    }
}
