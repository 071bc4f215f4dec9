package io.coseal.mpc.ot;

import static io.coseal.mpc.ot.Transfers.TWO;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Rotation;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.ForwardingLinks;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.ThresholdGroup;
import io.coseal.wire.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a cheater can learn from the preprocessing, which no wrong result would show. */
class TransferPrivacyTest {
    private static final String TAGGING = "CORRECTIONS coin CHECK ";
    private static final String CHECKED = "MAC_COMMITMENT MAC_REVEAL ";
    private static final String DUAL_BITS = TAGGING + TAGGING + "coin " + TAGGING + "CHECK CHECK coin PRODUCT_PROOF ";

    @Test
    void oneWrongCrossTermPassesInHalfOfAllRuns() {
        Wiretap.Tamper tamper = Transfers.altering(Step.CROSS_TERMS, message -> Wiretap.flip(message, 128));
        AtomicInteger passed = new AtomicInteger();
        int runs = 0;
        for (; runs + passed.get() < 64; runs++) {
            // Each group goes on until it is caught.
            Transfers.assertCaught(
                    Transfers.cheated(
                            TWO,
                            tamper,
                            party -> IntStream.range(0, 64)
                                    .mapToObj(i -> new AndTriples(1, 128).auditedRow(party.lane()))
                                    .map(row -> passed.addAndGet(party.cheats() ? 0 : 1))
                                    .toList()),
                    "a MAC check failed");
        }

        assertThat(runs).isBetween(8, 56);
    }

    /** Over every way to attack up to three positions of each of three rows. */
    @Test
    void inRowsOfEightAttackedPositionsMeetNoMoreOftenThanTheBoundSays() {
        int[] attacks = IntStream.range(1, 256)
                .filter(positions -> Integer.bitCount(positions) <= 3)
                .toArray();
        List<long[]> turned = Arrays.stream(attacks)
                .mapToObj(positions -> IntStream.range(0, 8)
                        .mapToLong(distance -> new Rotation(8).rotate(new long[] {positions}, distance)[0])
                        .toArray())
                .toList();
        double best = 0;
        for (int kept : attacks) {
            for (long[] second : turned) {
                for (long[] third : turned) {
                    int meetings = 0;
                    for (int i = 0; i < 64; i++) {
                        meetings += (kept & second[i / 8] & third[i % 8]) == 0 ? 0 : 1;
                    }
                    best = Math.max(
                            best,
                            meetings
                                    / 64.0
                                    / (1
                                            << Integer.bitCount(kept)
                                                    + Long.bitCount(second[0])
                                                    + Long.bitCount(third[0])));
                }
            }
        }

        assertThat(best).isEqualTo(leakBound(new AndTriples(3, 8)));
    }

    @Test
    void aFoldPutsEachPositionAnywhereAlike() {
        int[] places = Transfers.honest(
                        TWO,
                        party -> IntStream.range(0, 400)
                                .map(i -> {
                                    Function<Long, Bits> bits =
                                            word -> party.engine().constant(new long[] {word});
                                    Triples kept = new Triples(bits.apply(0L), bits.apply(0L), bits.apply(0L));
                                    new AndTriples(2, 8)
                                            .fold(
                                                    party.lane(),
                                                    kept,
                                                    new Triples(bits.apply(1L), bits.apply(0L), bits.apply(0L)));
                                    return Long.numberOfTrailingZeros(
                                            party.engine().open(Opening.MASKED, kept.a())[0]);
                                })
                                .toArray())
                .get(0);

        assertThat(Uniformity.holds(places, 0, 7, 8)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 1 << 15, 1 << 21, Long.MAX_VALUE})
    void everyBatchThatALaneMakesMeetsTheBound(long made) {
        assertThat(leakBound(AndTriples.after(made))).isLessThanOrEqualTo(0x1p-64);
    }

    /** Without their pads, each would be zero. */
    @Test
    void theCheckValuesOfZerosStillVary() {
        List<Long> shown = new ArrayList<>();
        Wiretap.Tamper note = Transfers.altering(Opening.CHECK, message -> {
            shown.add(Packing.words(Arrays.copyOf(message.body(), message.body().length - LabelledHash.BYTES))[0]);
            return message;
        });
        Transfers.cheated(TWO, note, party -> {
            party.lane().authenticate(new long[1], TaggedBits.Kind.SHORT);
            party.lane().authenticate(new long[2], TaggedBits.Kind.LONG);
            party.lane().authenticate(new int[9]);
            DualBits.authenticate(party.lane(), new long[1], TaggedBits.Kind.SHORT)
                    .verify(party.lane(), new int[0], none -> List.of());
            return null;
        });

        // The last is the parities once more, mod q.
        assertThat(shown).hasSize(8);
        assertThat(shown.subList(0, 7)).doesNotContain(0L).doesNotHaveDuplicates();
    }

    @Test
    void eachOfTheFourCheckValuesModQHasAPad() {
        int[] seen = new int[4];
        Wiretap.Tamper note = Transfers.altering(Opening.CHECK, message -> {
            Arrays.setAll(seen, i -> seen[i] | Packing.residues(Arrays.copyOf(message.body(), 12))[i]);
            return message;
        });
        Transfers.cheated(
                TWO,
                note,
                party -> List.of(
                        party.lane().authenticate(new int[9]), party.lane().authenticate(new int[9])));

        assertThat(seen).doesNotContain(0);
    }

    /** With every x zero, so is every product. */
    @Test
    void theAuditsOfZerosStillVary() {
        List<RecordingEngine.Opened> audits = Transfers.honest(TWO, party -> {
                    RecordingEngine engine = new RecordingEngine(party.engine());
                    OtLane lane = withBits(party.lane(), (bits, kind) -> {
                        if (kind == TaggedBits.Kind.LONG) {
                            Arrays.fill(bits, 0);
                        }
                        return party.lane().authenticate(bits, kind);
                    });
                    new AndTriples(1, 128).auditedRow(lane);
                    FieldProducts.make(lane, 1);
                    return engine.only(Opening.CHECK);
                })
                .get(0);

        assertThat(audits).hasSize(4);
        assertThat(audits.get(0).words()).doesNotContain(0);
        assertThat(audits.subList(1, 4).stream().filter(audit -> audit.residues()[0] == 0))
                .hasSizeLessThanOrEqualTo(1);
    }

    /** Zeros with zeros for tags are valid, and have the same labels each time. */
    @Test
    void equalLabelsInTwoStepsGiveDifferentCrossTerms() {
        List<Bytes> terms = new ArrayList<>();
        Wiretap.Tamper note = Transfers.altering(Step.CROSS_TERMS, message -> {
            terms.add(Bytes.of(Arrays.copyOfRange(message.body(), 16, 32)));
            return message;
        });
        Transfers.cheated(
                TWO,
                note,
                party -> new AndTriples(2, 128).make(withBits(party.lane(), (bits, kind) -> {
                    Arrays.fill(bits, 0);
                    return party.lane().authenticate(bits, kind).map(plane -> new long[plane.length]);
                })));

        assertThat(terms).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void aFactorModQCombines192BitsOfEachMember() {
        assertThat(Transfers.cheated(
                                TWO,
                                Wiretap.Tamper.NONE,
                                party -> party.engine().products(64))
                        .get(0)
                        .sent())
                .contains(new Wiretap.Sent(Transfers.CHEATER, Step.CROSS_TERMS, 192 * 64 * 4 * Packing.RESIDUE_BYTES));
    }

    /** Only then is a correction uniform. */
    @Test
    void aHolderUsesOnlyPlacesAtWhichAllStreamsAreBelowQ() {
        List<byte[]> seeds = IntStream.range(0, SeedTree.LEAVES)
                .mapToObj(leaf -> new byte[] {(byte) leaf})
                .toList();
        LeafStreams.Sums sums = new LeafStreams.Sums(4096);
        new LeafStreams(seeds, "lane", Prg.fresh()).sums(sums);
        List<int[]> streams = seeds.stream()
                .map(seed -> {
                    int[] candidates = new int[4096];
                    new Prg(LabelledHash.of("leaf stream").with(seed).with("lane")).fill(candidates);
                    return candidates;
                })
                .toList();

        assertThat(IntStream.range(0, 4096).filter(i -> sums.tooLarge()[i] < 0).toArray())
                .isNotEmpty()
                .isEqualTo(IntStream.range(0, 4096)
                        .filter(i -> streams.stream().anyMatch(stream -> (stream[i] & 0x7fffff) >= Field.Q))
                        .toArray());

        AtomicInteger skipped = new AtomicInteger();
        int places = ResidueAuthenticator.drawnFor(20_004);
        Wiretap.Tamper note = Transfers.altering(Step.CORRECTIONS, message -> {
            skipped.set(places
                    - BitSet.valueOf(Arrays.copyOf(message.body(), places / Byte.SIZE))
                            .cardinality());
            return message;
        });
        Transfers.cheated(TWO, note, party -> party.lane().authenticate(new int[20_000]));
        assertThat(skipped).hasValueBetween(places / 128, places / 32);
    }

    /** With no claims, a proof is its pads. */
    @Test
    void aProofHasItsOwnPadForEachPeerAndEachBeta() {
        List<Integer> pads = new ArrayList<>();
        Wiretap.Tamper note = Transfers.altering(Step.PRODUCT_PROOF, message -> {
            IntStream.of(1, 3, 5).forEach(i -> pads.add(Packing.residues(message.body())[i]));
            return message;
        });
        Transfers.cheated(Transfers.THREE, note, party -> {
            ProductProof.run(
                    party.lane(),
                    List.of(),
                    party.lane()
                            .authenticate(IntStream.range(
                                            0,
                                            ProductProof.padsNeeded(party.lane().rounds()))
                                    .toArray()));
            return null;
        });

        assertThat(pads).hasSize(6).doesNotHaveDuplicates();
    }

    @Test
    void noStreamServesTwiceOnOneLaneOrOnTwo() {
        List<OtSession> sessions = Transfers.sessions(TWO);
        List<Long> tags = Simulation.honest(TWO, links -> {
                    ThresholdGroup group = Transfers.group(links, TWO, sessions);
                    return Stream.of("one", "other")
                            .map(name -> Transfers.party(group, links, name).lane())
                            .flatMap(lane -> Stream.concat(drawnFromEveryStream(lane), drawnFromEveryStream(lane)))
                            .toList();
                })
                .get(0);

        assertThat(tags).hasSize(4 * (256 + 3 + 1)).doesNotHaveDuplicates();
    }

    /** Each coin follows all that it tests, and the audit's pad is a fresh one. */
    @Test
    void noCoinStartsEarly() {
        String row = TAGGING + TAGGING + "CROSS_TERMS coin " + TAGGING + "CHECK " + CHECKED;

        assertThat(rounds(party -> new AndTriples(2, 128).make(party.lane())))
                .isEqualTo(row + row + "coin SACRIFICE " + CHECKED);
        assertThat(rounds(party -> party.engine().mask(1))).isEqualTo(DUAL_BITS);
        assertThat(rounds(party -> party.engine().products(1)))
                .isEqualTo(TAGGING + DUAL_BITS + "CROSS_TERMS coin " + ("CHECK " + CHECKED).repeat(3) + "coin ");
    }

    /** The topics that a member sends. It must have its peer's message of each round before it sends its next. */
    private static String rounds(Consumer<Transfers.Party> step) {
        List<OtSession> sessions = Transfers.sessions(TWO);
        return Simulation.honest(TWO, links -> {
                    StringBuilder sent = new StringBuilder();
                    AtomicInteger ahead = new AtomicInteger();
                    Links watched = new ForwardingLinks(links) {
                        @Override
                        public void send(int to, Message message) {
                            assertThat(ahead.getAndIncrement()).isLessThanOrEqualTo(0);
                            sent.append(message.topic()).append(' ');
                            super.send(to, message);
                        }

                        @Override
                        public Message receive(int from) {
                            ahead.decrementAndGet();
                            return super.receive(from);
                        }
                    };
                    step.accept(Transfers.party(Transfers.group(links, TWO, sessions), watched, "test"));
                    return sent.toString().replace("COIN_COMMITMENT ECHO COIN_REVEAL", "coin");
                })
                .get(0);
    }

    private static Stream<Long> drawnFromEveryStream(OtLane lane) {
        return Stream.of(
                        Arrays.stream(lane.authenticate(new long[2], TaggedBits.Kind.LONG)
                                        .tags()
                                        .get(0)
                                        .planes())
                                .mapToLong(plane -> plane[0]),
                        Arrays.stream(lane.authenticate(new int[4])
                                        .tags()
                                        .get(0)
                                        .planes())
                                .flatMapToLong(Uniformity::fingerprints),
                        Arrays.stream(lane.shares().zeros().words(1)))
                .flatMap(LongStream::boxed);
    }

    private static OtLane withBits(OtLane lane, BiFunction<long[], TaggedBits.Kind, TaggedBits> authenticator) {
        return new OtLane(
                lane.rounds(),
                lane.keys(),
                lane.random(),
                authenticator,
                lane.residueAuthenticator(),
                lane.shares(),
                lane.opener());
    }

    private static double leakBound(AndTriples batch) {
        return Math.pow(2, -batch.rows()) * Math.pow(batch.length(), 1 - batch.rows());
    }
}
