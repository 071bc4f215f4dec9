package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;

/** Opens Shamir shares of bits, in one checked round. */
final class BitOpener {
    private final Ring ring;
    private final BinaryField field;
    private final int self;

    BitOpener(Ring ring, BinaryField field) {
        this.ring = ring;
        this.field = field;
        this.self = field.pointOf(ring.self());
    }

    long[] open(Opening kind, long[][] share) {
        return ring.sources().size() == 1 ? openAmongThree(kind, share) : openAmongMore(kind, share);
    }

    /**
     * The secret is a bit, so one plane of the source's weighted share is enough to find it. The line
     * through the secret and this party's share must then meet the witness's.
     */
    private long[] openAmongThree(Opening kind, long[][] share) {
        int source = field.pointOf(ring.sources().get(0));
        int witness = field.pointOf(ring.witnesses().get(0));
        long[][] part = new long[1][share[0].length];
        field.addInto(part, field.lagrange(List.of(witness), self, 0), share);
        byte[] received = ring.exchange(kind, Packing.bytes(part), tagger -> tagger.next(share))
                .get(0);

        long[][] secret = Packing.planes(received, 1);
        field.addInto(secret, field.lagrange(List.of(source), self, 0), share);
        long[][] expected = interpolate(List.of(0, self), List.of(secret, share), witness, field.degree());
        ring.check(kind, 0, tagger -> tagger.next(expected));
        return secret[0];
    }

    private long[] openAmongMore(Opening kind, long[][] share) {
        List<Integer> points = field.pointsOf(ring.sources());
        List<long[][]> known = new ArrayList<>();
        for (byte[] received : ring.exchange(kind, Packing.bytes(share), tagger -> tagger.next(share))) {
            known.add(Packing.planes(received, field.degree()));
        }
        points.add(self);
        known.add(share);
        for (int i = 0; i < ring.witnesses().size(); i++) {
            long[][] expected =
                    interpolate(points, known, field.pointOf(ring.witnesses().get(i)), field.degree());
            ring.check(kind, i, tagger -> tagger.next(expected));
        }
        return interpolate(points, known, 0, 1)[0];
    }

    private long[][] interpolate(List<Integer> points, List<long[][]> values, int x, int planes) {
        long[][] result = new long[planes][values.get(0)[0].length];
        for (int i = 0; i < points.size(); i++) {
            field.addInto(result, field.lagrange(points, points.get(i), x), values.get(i));
        }
        return result;
    }
}
