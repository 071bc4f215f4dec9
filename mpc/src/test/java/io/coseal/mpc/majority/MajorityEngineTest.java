package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.InMemoryLinks;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MajorityEngineTest {
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final NodeSet FIVE = NodeSet.upTo(5);

    @Test
    void compressionIsLinearAndSeesEveryWord() {
        byte[] key = new byte[32];
        Random random = new Random(2);
        Bits x = Bits.ofPlanes(random.longs(3001).toArray());
        Bits y = Bits.ofPlanes(random.longs(3001).toArray());
        assertThat(Ghash.compress(key, List.of(x.xor(y))).planes())
                .isEqualTo(Ghash.compress(key, List.of(x))
                        .xor(Ghash.compress(key, List.of(y)))
                        .planes());
        for (int word : new int[] {0, 1023, 1024, 3000}) {
            long[] single = new long[3001];
            single[word] = 1L << 63;
            assertThat(Ghash.compress(key, List.of(Bits.ofPlanes(single))).planes()[0])
                    .isNotEqualTo(new long[2]);
        }
    }

    /** The kings' rounds come first, and then the one that checks them. */
    @ParameterizedTest
    @ValueSource(ints = {0, 4, 8})
    void aLieInAnyRoundOfALongOpeningIsCaught(int target) {
        AtomicInteger count = new AtomicInteger();
        Wiretap.Tamper tamper =
                (index, to, message) -> message.topic() == Opening.MASKED && count.getAndIncrement() == target
                        ? Wiretap.flip(message, 300)
                        : message;
        assertThat(Simulation.withCheater(FIVE, 2, tamper, links -> {
                            Engine engine = MajorityEngine.start(links, FIVE, Simulation.TASK);
                            return engine.open(Opening.MASKED, engine.randomBits(1000));
                        })
                        .get(0)
                        .failure())
                .isInstanceOf(CheatingException.class);
    }

    @Test
    void aLaneCannotBeOpenedTwiceAndLanesDiffer() {
        Simulation.honest(THREE, links -> {
            GroupSeeds seeds = GroupSeeds.agree(new MessageRounds(links, THREE), Simulation.TASK);
            assertThat(new MajorityEngine(links, seeds, "a").coin())
                    .isNotEqualTo(new MajorityEngine(links, seeds, "b").coin());
            assertThatThrownBy(() -> new MajorityEngine(links, seeds, "a")).hasMessageContaining("taken");
            return null;
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 4, 65})
    void aSigningSetHasExactlyTwoTPlusOneMembers(int size) {
        NodeSet members = NodeSet.upTo(size);
        Links links = InMemoryLinks.connect(members, new ProviderDealer()::serve, Duration.ZERO)
                .get(0);
        assertThatThrownBy(() -> MajorityEngine.start(links, members, Simulation.TASK))
                .hasMessageContaining("an odd number");
    }
}
