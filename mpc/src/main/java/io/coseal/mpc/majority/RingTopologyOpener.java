package io.coseal.mpc.majority;

import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Opens Shamir shares in one checked round, round the {@link RingTopology}. */
final class RingTopologyOpener<V> {
    private final RingTopology ring;
    private final VectorField<V> field;

    /** From this party's share and its sources', to the secret and then each witness's share. */
    private final Interpolation<V> polynomial;

    RingTopologyOpener(RingTopology ring, VectorField<V> field) {
        this.ring = ring;
        this.field = field;
        List<Integer> from =
                Stream.concat(Stream.of(ring.self()), ring.sources().stream()).toList();
        List<Integer> to = Stream.concat(Stream.of(0), field.pointsOf(ring.witnesses()).stream())
                .toList();
        polynomial = new Interpolation<>(field, field.pointsOf(from), to);
    }

    V open(Opening kind, V share) {
        byte[] own = field.encode(share);
        List<V> known = new ArrayList<>(List.of(share));
        ring.exchange(kind, own, tagger -> tagger.next(own)).forEach(bytes -> known.add(field.decode(bytes)));
        List<V> implied = polynomial.apply(known);
        for (int i = 0; i < ring.witnesses().size(); i++) {
            byte[] expected = field.encode(implied.get(i + 1));
            ring.check(kind, i, tagger -> tagger.next(expected));
        }
        return implied.get(0);
    }
}
