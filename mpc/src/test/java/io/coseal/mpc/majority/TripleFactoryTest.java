package io.coseal.mpc.majority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Ghash;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Rotation;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.InMemoryLinks;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TripleFactoryTest {
    private static final NodeSet THREE = NodeSet.upTo(3);
    private static final NodeSet FIVE = NodeSet.upTo(5);

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 55, 63, 64, 65, 1_000_003, TripleFactory.P - 64, TripleFactory.P - 1})
    void rotationIsCyclicOverExactlyPBits(int distance) {
        long[] plane = new Random(distance).longs(TripleFactory.WORDS).toArray();
        BitSet before = BitSet.valueOf(plane);
        BitSet expected = new BitSet();
        for (int i = 0; i < TripleFactory.P; i++) {
            expected.set(i, before.get((i + distance) % TripleFactory.P));
        }
        assertThat(BitSet.valueOf(new Rotation(TripleFactory.CHECK.prime()).rotate(plane, distance))
                        .equals(expected))
                .isTrue();
    }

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

    /** Node 2 is honest but for what it sends to king 1, so every sharing stays consistent. */
    @Test
    void theSameErrorInAllThreeArraysIsCaught() {
        Wiretap.Tamper sameBit = (index, to, message) ->
                message.topic() == Step.PRODUCT_SHARES && to == 1 ? Wiretap.flip(message, 777) : message;
        assertCaught(Simulation.withCheater(
                FIVE,
                2,
                sameBit,
                links -> MajorityEngine.start(links, FIVE, Simulation.TASK).triples(1)));
    }

    /** No rotation tells this pattern apart. Node 2 flips every bit of its part, as king too. */
    @Test
    void flippingEveryProductIsCaught() {
        assertCaught(Simulation.withCheater(FIVE, 0, Wiretap.Tamper.NONE, links -> {
            Links view = links.self() != 2 ? links : new ComplementingLinks(links);
            return MajorityEngine.start(view, FIVE, Simulation.TASK).triples(1);
        }));
    }

    /** The sharings stay consistent, as they do when a cheater flips bits of its own summand of c. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aConsistentErrorAmongThreeIsCaught(boolean everywhere) {
        long[] error = everywhere
                ? WordArrays.filled(TripleFactory.WORDS, -1)
                : Arrays.copyOf(new long[] {0, 0, 4}, TripleFactory.WORDS);
        assertCaught(Simulation.withCheater(THREE, 0, Wiretap.Tamper.NONE, links -> {
            Engine engine = MajorityEngine.start(links, THREE, Simulation.TASK);
            List<Triples> arrays = Stream.generate(() -> engine.triples(TripleFactory.WORDS))
                    .limit(3)
                    .toList();
            arrays.forEach(triples -> engine.addConstant(triples.c(), error));
            return TripleFactory.CHECK.verify(engine, arrays.get(0), arrays.subList(1, 3));
        }));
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

    private static void assertCaught(List<Simulation.Outcome<Triples>> outcomes) {
        assertThat(outcomes)
                .allSatisfy(outcome -> assertThat(outcome.failure()).hasMessage("a multiplication triple is wrong"));
    }

    private record ComplementingLinks(Links links) implements Links {
        @Override
        public int self() {
            return links.self();
        }

        @Override
        public void send(int to, Message message) {
            links.send(to, complement(message));
        }

        @Override
        public Message receive(int from) {
            return from == 1 ? complement(links.receive(from)) : links.receive(from);
        }

        private static Message complement(Message message) {
            return message.topic() == Step.PRODUCT_SHARES
                    ? new Message(message.topic(), Packing.bytes(WordArrays.not(Packing.words(message.body()))))
                    : message;
        }
    }
}
