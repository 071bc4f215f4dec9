package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Opens Shamir shares mod q, in one checked round. */
final class ResidueOpener {
    private final Ring ring;

    /** Weights of this party's share and its sources', for the secret and then for each witness. */
    private final int[][] weights;

    ResidueOpener(Ring ring) {
        this.ring = ring;
        List<Integer> known =
                Stream.concat(Stream.of(ring.self()), ring.sources().stream()).toList();
        weights = Stream.concat(Stream.of(0), ring.witnesses().stream())
                .map(x -> known.stream()
                        .mapToInt(point -> Shamir.lagrange(known, point, x))
                        .toArray())
                .toArray(int[][]::new);
    }

    int[] open(Opening kind, int[] share) {
        byte[] own = Packing.bytes(share);
        List<int[]> known = new ArrayList<>(List.of(share));
        ring.exchange(kind, own, tagger -> tagger.next(own)).forEach(bytes -> known.add(Packing.residues(bytes)));
        for (int i = 0; i < ring.witnesses().size(); i++) {
            byte[] expected = Packing.bytes(combine(weights[i + 1], known));
            ring.check(kind, i, tagger -> tagger.next(expected));
        }
        return combine(weights[0], known);
    }

    private static int[] combine(int[] weights, List<int[]> shares) {
        int[] sum = new int[shares.get(0).length];
        for (int i = 0; i < weights.length; i++) {
            Residues.addInto(sum, weights[i], shares.get(i));
        }
        return sum;
    }
}
