package io.coseal.mpc.ot;

import static io.coseal.mpc.ot.Transfers.TWO;
import static io.coseal.mpc.ot.Transfers.assertCaught;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.testing.Internals;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "active security". Each test names the check that must fire, since a later one could hide its absence. */
class TransferCheatsTest {
    private static final String MAC_CHECK = "a MAC check failed";
    private static final String PRODUCT_PROOF = "could not prove that its bits are bits";
    private static final int ONE_AND_PADS = 5;
    private static final AndTriples SHORT_ROWS = new AndTriples(2, 128);

    /** α's digits, Δ's, and those of Δ's last word. */
    @ParameterizedTest
    @CsvSource({"0, 16", "16, 64", "48, 64"})
    void otherBitsUnderSomeDigits(int from, int to) {
        Wiretap.Tamper tamper = Transfers.altering(Step.CORRECTIONS, message -> {
            long[][] corrections = Packing.planes(message.body(), VerifierKeys.BIT_DIGITS);
            IntStream.range(from, to).forEach(digit -> corrections[digit][1] ^= 1);
            return new Message(message.topic(), Packing.bytes(corrections));
        });

        assertCaught(
                Transfers.cheated(TWO, tamper, party -> party.lane().authenticate(new long[2], TaggedBits.Kind.LONG)),
                "node 5 sent check values of bits that do not fit their tags");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void anotherValueUnderOneBeta(int key) {
        Wiretap.Tamper tamper =
                Transfers.altering(Step.CORRECTIONS, message -> shifted(message, 6 * key, 6 * key + 6, 0));

        assertCaught(
                Transfers.cheated(TWO, tamper, party -> party.lane().authenticate(new int[1])),
                "node 5 sent check values mod q that do not fit their tags");
    }

    @Test
    void tooFewPlacesInTheStreams() {
        Wiretap.Tamper tamper = Transfers.altering(
                Step.CORRECTIONS, message -> new Message(message.topic(), new byte[message.body().length]));

        assertCaught(
                Transfers.cheated(TWO, tamper, party -> party.lane().authenticate(new int[1])), "named too few places");
    }

    /** It shifts the first pad for node 2, whose effect on the check values it knows. So those fit their tags at both peers. */
    @Test
    void anotherValueForOnePeer() {
        Wiretap.Tamper tamper = (index, to, message) -> {
            if (to == 2 && message.topic() == Opening.CHECK) {
                byte[] body = message.body().clone();
                increment(body, 0);
                return new Message(Opening.CHECK, body);
            }
            return to == 2 && message.topic() == Step.CORRECTIONS
                    ? shifted(message, 0, VerifierKeys.RESIDUE_DIGITS, 1)
                    : message;
        };

        assertCaught(
                Transfers.cheated(Transfers.THREE, tamper, party -> party.lane().authenticate(new int[1])),
                "received different check values mod q");
    }

    /** In the plane of the values, and in one of the MACs. */
    @ParameterizedTest
    @ValueSource(ints = {0, 64})
    void wrongCrossTermsOfBitsFailTheAuditBeforeAnyFold(int plane) {
        Wiretap.Tamper tamper = Transfers.altering(Step.CROSS_TERMS, message -> {
            long[][] terms = Packing.planes(message.body(), 1 + MacKeys.BIT_KEYS);
            terms[plane][1] ^= -1L;
            return new Message(message.topic(), Packing.bytes(terms));
        });
        List<Simulation.Outcome<Triples>> outcomes =
                Transfers.cheated(TWO, tamper, party -> SHORT_ROWS.make(party.lane()));

        assertCaught(outcomes, MAC_CHECK);
        assertThat(outcomes.get(0).hasSent(Opening.SACRIFICE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void wrongCrossTermsModQFailTheAuditBeforeAProductIsHandedOut(int plane) {
        Wiretap.Tamper tamper = Transfers.altering(Step.CROSS_TERMS, message -> {
            int[][] terms = Packing.residuePlanes(message.body(), 1 + MacKeys.RESIDUE_KEYS);
            IntStream.range(0, 64).forEach(i -> terms[plane][i] = Field.add(terms[plane][i], 1));
            return new Message(message.topic(), Packing.bytes(terms));
        });

        assertCaught(Transfers.cheated(TWO, tamper, party -> party.engine().products(1)), MAC_CHECK);
    }

    @Test
    void aWrongShareOfD() {
        assertCaught(
                Transfers.cheated(TWO, Wiretap.Tamper.NONE, party -> {
                    Triples kept = SHORT_ROWS.auditedRow(party.lane());
                    kept.b().planes()[0][0] ^= party.cheats() ? 1 : 0;
                    SHORT_ROWS.fold(party.lane(), kept, SHORT_ROWS.auditedRow(party.lane()));
                    return kept;
                }),
                MAC_CHECK);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void bitsThatDifferBetweenTheDomains(int count) {
        assertCaught(
                withDualBits(0, values -> Arrays.fill(values, 0, count, 1), bits -> {}),
                "node 5 has bits that differ between the two domains");
    }

    @Test
    void aBitThatDiffersWithFalseParitiesInEitherDomain() {
        assertCaught(
                withDualBits(0, values -> values[0] = 1, dual -> dual.bits().values()[0] = 1),
                "sent parities of bits that do not fit");
        assertCaught(
                withDualBits(0, values -> values[0] = 1, dual -> dual.residues().values()[0] = 0),
                "sent parities mod q that do not fit");
    }

    /** It has the parity of the zero that it stands for. */
    @Test
    void aBitOfTwo() {
        assertCaught(withDualBits(0, values -> values[0] = 2, bits -> {}), PRODUCT_PROOF);
    }

    /** The digits still add up to it, but are not bits. Such digits could make any parity. */
    @Test
    void aFalseHalfOfACount() {
        Consumer<int[]> carry = digits -> {
            digits[0] += 2;
            digits[RandomSubsets.COUNT] = Field.subtract(digits[RandomSubsets.COUNT], 1);
        };

        assertCaught(withDualBits(1, carry, bits -> {}), PRODUCT_PROOF);
    }

    @ParameterizedTest
    @ValueSource(ints = {Field.Q, (1 << Field.BITS) - 1})
    void aSummandThatIsNotBelowQ(int summand) {
        assertCaught(
                Transfers.cheated(TWO, Wiretap.Tamper.NONE, party -> {
                    int[] own = new int[Long.SIZE];
                    own[63] = party.cheats() ? summand : 0;
                    return Masks.of(party.lane(), own);
                }),
                PRODUCT_PROOF);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4})
    void aProofThatFailsUnderOneBetaAlone(int place) {
        Wiretap.Tamper tamper = Transfers.altering(Step.PRODUCT_PROOF, message -> Wiretap.shift(message, place));

        assertCaught(Transfers.cheated(TWO, tamper, party -> party.engine().mask(1)), PRODUCT_PROOF);
    }

    @Test
    void factorsOfAProductThatDifferBetweenTheDomains() {
        assertCaught(
                Transfers.cheated(
                        TWO,
                        Wiretap.Tamper.NONE,
                        party -> FieldProducts.make(altering(party, 1, values -> values[0] ^= 1), 1)),
                "differ between the two domains");
    }

    @Test
    void aSummandOtherThanItsShare() {
        assertCaught(
                Transfers.cheated(TWO, Wiretap.Tamper.NONE, party -> {
                    Shares x = party.engine().randomShares(Long.SIZE);
                    PreprocessingSource.Joint source = Internals.read(party.engine(), "source");
                    return party.cheats()
                            ? party.engine()
                                    .open(
                                            Opening.CHECK,
                                            x.minus(source.withSummand(new int[Long.SIZE])
                                                    .value()))
                            : party.engine().summandsOf(x);
                }),
                "another summand than its share");
    }

    @Test
    void aShiftedStoredShare() {
        List<KeyShare> shares = KeyCreation.deal(
                WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]), Simulation.withoutProvider(TWO));
        shares.get(1).values()[0] = Field.add(shares.get(1).values()[0], 1);

        assertCaught(
                Transfers.cheated(
                        TWO,
                        Wiretap.Tamper.NONE,
                        party -> shares.get(party.cheats() ? 1 : 0).loadInto(party.engine())),
                "not of a short secret");
    }

    /** All bits are zeros, until the cheater changes what it authenticates mod q, and then what it claims. */
    private static List<Simulation.Outcome<DualBits>> withDualBits(
            int call, Consumer<int[]> change, Consumer<DualBits> claim) {
        return Transfers.cheated(TWO, Wiretap.Tamper.NONE, party -> {
            OtLane lane = altering(party, call, change);
            DualBits bits = DualBits.authenticate(lane, new long[2], TaggedBits.Kind.SHORT);
            if (party.cheats()) {
                claim.accept(bits);
            }
            bits.verify(lane, new int[0], none -> List.of());
            return bits;
        });
    }

    /** @param call which of the vectors mod q that the cheater authenticates, from 0 */
    private static OtLane altering(Transfers.Party party, int call, Consumer<int[]> change) {
        OtLane lane = party.lane();
        AtomicInteger calls = new AtomicInteger();
        Function<int[], TaggedResidues> authenticator = values -> {
            if (calls.getAndIncrement() == call && party.cheats()) {
                change.accept(values);
            }
            return lane.authenticate(values);
        };
        return new OtLane(
                lane.rounds(),
                lane.keys(),
                lane.random(),
                lane.bitAuthenticator(),
                authenticator,
                lane.shares(),
                lane.opener());
    }

    /** Adds 1 to one value's correction under some digits. */
    private static Message shifted(Message message, int fromDigit, int toDigit, int place) {
        byte[] body = message.body().clone();
        for (int digit = fromDigit; digit < toDigit; digit++) {
            int at = digit * body.length / VerifierKeys.RESIDUE_DIGITS
                    + ResidueAuthenticator.drawnFor(ONE_AND_PADS) / Byte.SIZE
                    + 3 * place;
            increment(body, at);
        }
        return new Message(message.topic(), body);
    }

    private static void increment(byte[] body, int at) {
        byte[] value = Wiretap.shift(new Message(Opening.CHECK, Arrays.copyOfRange(body, at, at + 3)), 0)
                .body();
        System.arraycopy(value, 0, body, at, value.length);
    }
}
