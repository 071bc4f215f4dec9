package io.coseal.mpc.protocol;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The check of new shares, for invariant "no lost key". Once they are dealt, a coin picks three combinations of all their values, K among
 * them, each under a pad that was dealt along with them. The holders' shares of these must lie on one polynomial,
 * and give what the old shares give. A wrong deal passes with probability q^-3 ≈ 2^-69.
 */
public final class SharingCheck {
    public static final int PADS = 3;

    private SharingCheck() {}

    /** @param padded a share, followed by the shares of the pads */
    public static int[] combinations(int[] padded, byte[] coin) {
        return Residues.paddedCombinations(padded.length, PADS, coin).apply(padded);
    }

    /** @param expected what the old shares give, if there are any */
    public static void run(MessageRounds holders, int degree, int[] own, Optional<int[]> expected) {
        List<int[]> shares = holders.exchange(Opening.CHECK, Packing.bytes(own)).stream()
                .map(Packing::residues)
                .toList();
        NodeSet base = holders.members().first(degree + 1);
        int[] secret = Shamir.interpolate(base, shares, 0);
        boolean fits = Arrays.equals(secret, expected.orElse(secret));
        for (int i = base.size(); i < shares.size(); i++) {
            fits &= Arrays.equals(
                    Shamir.interpolate(base, shares, holders.members().get(i)), shares.get(i));
        }
        if (!fits) {
            throw new CheatingException("the new shares do not lie on one polynomial through the old secret");
        }
    }
}
