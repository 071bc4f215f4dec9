package io.coseal.mpc.protocol;

import io.coseal.core.BitPacking;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Members;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** A key's secrets in one place, in the layout of a share. Rule 1 allows this to the importing client and the combiner alone. */
public final class WholeSecrets implements AutoCloseable {
    private final FullPublicKey publicKey;
    private final int[] values;

    private WholeSecrets(FullPublicKey publicKey, int[] values) {
        this.publicKey = publicKey;
        this.values = values;
    }

    public static WholeSecrets of(WholeKey key) {
        int[] k = BitPacking.unpack(key.k(), SharedKey.K_VALUES, SharedKey.K_VALUE_BITS);
        int[] values = Stream.of(key.s1().coefficients(), key.s2().coefficients(), k, SeedTag.of(k))
                .flatMapToInt(Arrays::stream)
                .toArray();
        Arrays.fill(k, 0);
        return new WholeSecrets(key.publicKey(), values);
    }

    /** @throws CheatingException if they fail the key check */
    public static WholeSecrets assemble(Members holders, List<KeyShare> shares) {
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
    public List<KeyShare> deal(int degree, Members holders) {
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
        PolyVector s1 = PolyVector.wrap(Arrays.copyOf(values, s1End));
        PolyVector s2 = PolyVector.wrap(Arrays.copyOfRange(values, s1End, s2End));
        int[] k = Arrays.copyOfRange(values, s2End, kEnd);
        boolean passes = Arrays.equals(
                        publicKey.a().times(s1).plus(s2).coefficients(),
                        publicKey.t().coefficients())
                && s1.isBelow(params.eta() + 1)
                && s2.isBelow(params.eta() + 1)
                && Arrays.equals(SeedTag.of(k), Arrays.copyOfRange(values, kEnd, values.length));
        s1.wipe();
        s2.wipe();
        Arrays.fill(k, 0);
        return passes;
    }
}
