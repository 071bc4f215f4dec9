package io.coseal.mpc.custody;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.protocol.SharingCheck;
import io.coseal.mpc.testing.Simulation;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShareHandoverTest {
    private static final NodeSet TWO = NodeSet.of(1, 2);
    private static final Committee NODES = Simulation.allOf(TWO);
    private static final int CHECKS = 3;

    /** The service sees the check values. Unpadded, they would be three equations on the key in every dealing. */
    @Test
    void theCheckValuesArePaddedAfreshInEachDealing() {
        List<KeyShare> shares = Simulation.createKey(ParameterSet.ML_DSA_44, NODES);
        int[] key = Simulation.assemble(TWO, shares);

        List<Integer> pads = Stream.generate(() -> padsOf(deal(shares), key))
                .limit(2)
                .flatMap(List::stream)
                .toList();

        assertThat(pads).hasSize(2 * CHECKS).doesNotContain(0).doesNotHaveDuplicates();
    }

    private static ShareHandover deal(List<KeyShare> shares) {
        List<Bytes> inboxes = Collections.nCopies(2, new KemEnvelope.Opener(new byte[64]).publicKey());
        return Simulation.honest(TWO, links -> {
                    try (Engine engine = NODES.group(links, Simulation.TASK).only(links)) {
                        SharedKey key = shares.get(links.self() - 1).loadInto(engine);
                        return ShareHandover.deal(engine, new MessageRounds(links, TWO), key, 2, inboxes, Bytes.EMPTY);
                    }
                })
                .get(0);
    }

    private static List<Integer> padsOf(ShareHandover handover, int[] key) {
        int[] checks = Packing.residues(handover.checks().toArray());
        int[] padded = Shamir.interpolate(
                TWO, List.of(Arrays.copyOf(checks, CHECKS), Arrays.copyOfRange(checks, CHECKS, 2 * CHECKS)), 0);
        int[] bare = SharingCheck.combinations(
                Arrays.copyOf(key, key.length + CHECKS), handover.coin().toArray());
        return IntStream.range(0, CHECKS)
                .mapToObj(i -> Math.floorMod(padded[i] - bare[i], Field.Q))
                .toList();
    }
}
