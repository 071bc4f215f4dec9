package io.coseal.mpc.ot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.CheckedOpener;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import io.coseal.mpc.threshold.ThresholdGroup;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The base transfers, the trees of seeds and the test of the MAC keys. */
class SetUpTest {
    private static final byte[] NAME = {1};

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aReceiverGetsTheKeyThatItChoseAndNotTheOther(int choice) {
        BaseTransfer.Receiver receiver = new BaseTransfer.Receiver(NAME, choice);
        BaseTransfer.Sent sent = BaseTransfer.send(NAME, receiver.offer());

        assertThat(receiver.key(sent.reply()))
                .isEqualTo(sent.keys().get(choice))
                .isNotEqualTo(sent.keys().get(1 - choice));
        BaseTransfer.Sent replayed = BaseTransfer.send(new byte[] {2}, receiver.offer());
        assertThat(replayed.keys()).doesNotContain(receiver.key(replayed.reply()));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void bothHalvesOfAnOfferAreUniformWhateverTheChoice(int choice) {
        List<int[]> offers = Stream.generate(
                        () -> BitPacking.unpack(new BaseTransfer.Receiver(NAME, choice).offer(), 2 * 768, 12))
                .limit(40)
                .toList();

        for (int first : new int[] {0, 768}) {
            assertThat(offers.stream()
                            .flatMapToInt(offer -> Arrays.stream(offer, first, first + 768))
                            .toArray())
                    .matches(values -> Uniformity.holds(values, 0, 3328, 32));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2 * 768 - 1})
    void aValueAbove3328IsRefused(int place) {
        int[] values = new int[2 * 768];
        values[place] = 3328;
        Supplier<byte[]> offer = () -> Arrays.copyOf(BitPacking.pack(values, 12), BaseTransfer.OFFER_BYTES);
        assertThat(BaseTransfer.send(NAME, offer.get()).reply()).hasSize(BaseTransfer.REPLY_BYTES);

        values[place]++;
        assertThatThrownBy(() -> BaseTransfer.send(NAME, offer.get()))
                .isInstanceOf(CheatingException.class)
                .hasMessageContaining("above 3328");
    }

    @Test
    void aVerifierRebuildsEverySeedButItsDigitsAndCatchesAnAlteredLevel() {
        for (int digit = 0; digit < SeedTree.LEAVES; digit++) {
            int missing = digit;
            SeedTree.Dealt dealt = SeedTree.deal(
                    NAME,
                    IntStream.range(0, SeedTree.LEVELS)
                            .mapToObj(
                                    level -> new BaseTransfer.Sent(new byte[0], List.of(key(level, 0), key(level, 1))))
                            .toList());
            Function<Message, List<byte[]>> rebuild = message -> SeedTree.rebuild(
                    NAME,
                    missing,
                    IntStream.range(0, SeedTree.LEVELS)
                            .mapToObj(level -> key(level, SeedTree.choice(missing, level)))
                            .toList(),
                    message.body());
            Message tree = new Message(Step.SEED_TREES, dealt.message());

            List<byte[]> seeds = rebuild.apply(tree);
            assertThat(IntStream.range(0, SeedTree.LEAVES)
                            .filter(leaf -> !Arrays.equals(
                                    seeds.get(leaf), dealt.seeds().get(leaf))))
                    .containsExactly(digit);
            for (int level = 0; level < SeedTree.LEVELS; level++) {
                Message altered = Wiretap.flip(Wiretap.flip(tree, 512 * level), 512 * level + 256);
                assertThatThrownBy(() -> rebuild.apply(altered)).hasMessage("a tree of seeds does not fit its labels");
            }
        }
    }

    @Test
    void anAlteredTreeEndsTheGroupBeforeAnythingIsTagged() {
        List<Simulation.Outcome<EngineGroup>> outcomes = Simulation.withCheater(
                Transfers.TWO,
                Transfers.CHEATER,
                Transfers.altering(Step.SEED_TREES, message -> Wiretap.flip(Wiretap.flip(message, 0), 256)),
                links -> Simulation.withoutProvider(Transfers.TWO).group(links, Simulation.TASK));

        Transfers.assertCaught(outcomes.subList(0, 1), "a tree of seeds");
        assertThat(outcomes.get(0).hasSent(Step.CORRECTIONS)).isFalse();
    }

    @Test
    void aMemberHasOneAlphaAndItsOwnDeltaForEachPeer() {
        List<VerifierKeys> keys =
                Transfers.honest(Transfers.THREE, party -> party.lane().keys()).get(0);

        assertThat(keys.get(0).bits()[0]).isEqualTo(keys.get(1).bits()[0]);
        assertThat(keys.stream()
                        .flatMapToLong(each -> Arrays.stream(each.bits()))
                        .distinct())
                .hasSize(1 + 2 * 3);
    }

    /** It corrects its MAC shares by what node 2 opens, which would be just right if that were node 2's own value. */
    @ParameterizedTest
    @CsvSource({"1, 0", "0, 1"})
    void aMemberWithAnotherKeyForOnePeerFailsTheKeyTest(long alphaError, int betaError) {
        List<Simulation.Outcome<ThresholdGroup>> outcomes =
                Simulation.withCheater(Transfers.THREE, 0, Wiretap.Tamper.NONE, links -> {
                    if (links.self() != Transfers.CHEATER) {
                        return ThresholdGroup.agree(
                                links,
                                Transfers.THREE,
                                Simulation.TASK,
                                (rounds, own, id) -> OtSession.open(rounds, id));
                    }
                    TwoFaced cheater = new TwoFaced(links, alphaError, betaError);
                    return ThresholdGroup.agree(cheater, Transfers.THREE, Simulation.TASK, cheater::open);
                });

        Transfers.assertCaught(outcomes.subList(0, 2), "a MAC check failed");
    }

    private static byte[] key(int level, int side) {
        return LabelledHash.of("key").with(level).with(side).digest();
    }

    private static final class TwoFaced extends ForwardingLinks implements PreprocessingSource.Session {
        private final MacKeys keys = MacKeys.of(NAME);
        private final long alphaError;
        private final int betaError;
        private Consumer<byte[]> onShareOfTwo;
        private OtSession session;

        TwoFaced(Links links, long alphaError, int betaError) {
            super(links);
            this.alphaError = alphaError;
            this.betaError = betaError;
        }

        TwoFaced open(MessageRounds rounds, Links links, byte[] id) {
            MacKeys other = new MacKeys(
                    keys.bits() ^ alphaError, Residues.plus(keys.residues(), 1, new int[] {betaError, 0, 0}));
            session = new OtSession(
                    rounds, id, keys, List.of(VerifierKeys.withFreshDelta(keys), VerifierKeys.withFreshDelta(other)));
            return this;
        }

        @Override
        public Message receive(int from) {
            Message message = super.receive(from);
            if (from == 2 && message.topic() == Opening.SACRIFICE) {
                onShareOfTwo.accept(message.body());
            }
            return message;
        }

        @Override
        public void testMacKeys(Links links, CheckedOpener opener) {
            PreprocessingSource source = lane(links, TEST_LANE, opener);
            Bits bits = source.bits(2);
            onShareOfTwo =
                    share -> WordArrays.xorInto(bits.planes()[1], WordArrays.masked(Packing.words(share), -alphaError));
            opener.open(Opening.SACRIFICE, bits);
            Shares values = source.residues(3);
            for (int i = 0; i < 3; i++) {
                Shares value = values.slice(i, 1);
                onShareOfTwo = share ->
                        Residues.addInto(value.planes()[1], Field.subtract(0, betaError), Packing.residues(share));
                opener.open(Opening.SACRIFICE, value);
            }
        }

        @Override
        public MacKeys macKeys() {
            return session.macKeys();
        }

        @Override
        public PreprocessingSource lane(Links links, String name, CheckedOpener opener) {
            return session.lane(links, name, opener);
        }

        @Override
        public void wipe() {
            session.wipe();
        }
    }
}
