package io.coseal.mpc.circuit;

import io.coseal.core.BitPacking;
import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The preprocessing for, and the single use of, {@code fast} mode's checks on z = y + c·s1 and r0 = w0 − c·s2. It
 * takes seven rounds, and yields one shared bit for each attempt: nothing shows which coefficients failed, or how many.
 *
 * <p>y and w0 are on bits ahead of time, and c·s is short, so only a dozen low bits of it are needed (see {@link ShortSumRangeCheck}).
 * With a = x − r open for a short x, and r the sum of summands r_j, x = a + Σ r_j − k·q. Since q ≡ 1 mod 2^13, the low
 * bits of x are those of a + Σ r_j − k. And since q ≈ 2^23, the top p bits of a and of each r_j add up to 2^p·k, less a
 * small ε. So with g(v) = 2^p·v − top(v), g(a) + Σ g(r_j) is 2^p·x + ε in its low bits, and r is never reduced mod q.
 */
public final class RejectionCheck {

    /** Whether a coefficient is near an end takes the place of an eighth. */
    private static final int DIGITS = ComparisonMask.DIGITS - 1;

    /** @param summands of each mask */
    private record Format(ParameterSet params, int summands) {
        /** p, such that ε is below 2^p. */
        int fractionBits() {
            return BitPacking.bitLength(summands + 1 + summands / 8);
        }

        /** The factor by which r0's scaled value moves with c·s2, once its trailing zeros are gone. */
        int oddFactor() {
            return params.delta() >> twos();
        }

        int twos() {
            return Integer.numberOfTrailingZeros(params.delta());
        }

        /** A coefficient that can fail is within 2·δ·β of an end of the scaled r0, and that is below 2^13. */
        int lowBits() {
            return 13 - twos();
        }

        /** With a sign above the low bits, and the fraction below. */
        int width() {
            return lowBits() + 1 + fractionBits();
        }

        int zLength() {
            return params.l() * ParameterSet.N;
        }

        int length() {
            return zLength() + params.k() * ParameterSet.N;
        }

        /** The least that γ1 − z may be, or the scaled r0, at this place in an attempt. */
        int lowest(int place) {
            return (place < zLength() ? 1 : oddFactor()) * (params.beta() + 1);
        }

        /** Near the lower end, a sum fails if it is below {@link #lowest}. Near the upper end, it fails unless it is with this added. */
        int upperOffset(int place) {
            return (place < zLength() ? 1 : oddFactor()) * (2 * params.beta() + 1);
        }
    }

    private final Format format;
    private final Shares r;
    private final List<OneHotDigits> digits;
    private final Bits near;

    /** Whether a coefficient fails if the public addend and the carry into the sign are both 0. */
    private final Bits fails;

    private final ZeroTest zeroTest;
    private final Triples triples;
    private boolean used;

    private RejectionCheck(
            Format format,
            Shares r,
            List<OneHotDigits> digits,
            Bits near,
            Bits fails,
            ZeroTest zeroTest,
            Triples triples) {
        this.format = format;
        this.r = r;
        this.digits = digits;
        this.near = near;
        this.fails = fails;
        this.zeroTest = zeroTest;
        this.triples = triples;
    }

    /**
     * @param distance γ1 − y
     * @param scaledW from {@link Decompose#scaledBits}. Both hold the attempts end to end.
     */
    public static RejectionCheck prepare(
            SharedGates gates, ParameterSet params, int attempts, SharedInts distance, SharedInts scaledW) {
        int words = distance.words() + scaledW.words();
        Mask mask = gates.engine().mask(words);
        Format format = new Format(params, mask.summands().size());
        int p = format.fractionBits();
        ShortSumRangeCheck z =
                ShortSumRangeCheck.of(gates, distance, distance.bit(0).zeros(), format.lowBits());

        // Near the upper end, the bits are those of the scaled r0 less q. Taking q − 1 for M adds one, which may carry
        // past w1's low bits.
        Bits carry = gates.all(scaledW.range(0, format.twos())
                .below(scaledW.range(Field.BITS, scaledW.width()))
                .bits());
        ShortSumRangeCheck r0 =
                ShortSumRangeCheck.of(gates, scaledW.range(format.twos(), scaledW.width()), carry, format.lowBits());
        BinaryOperator<Bits> byAttempt = (ofZ, ofR0) -> Bits.concat(IntStream.range(0, attempts)
                .boxed()
                .flatMap(i -> Stream.of(ofZ.part(i, attempts), ofR0.part(i, attempts)))
                .toList());

        // With the public part added, this is 2^p·(low + x − threshold) + ε, whose sign decides.
        Adder adder = new Adder(gates, words, format.width());
        mask.summands()
                .forEach(summand -> adder.add(summand.range(Field.BITS - p, Field.BITS)
                        .map(gates::not)
                        .below(summand)));
        adder.add(byAttempt.apply(z.carry(), r0.carry()), 1 << p);
        for (int bit = 0; bit <= format.lowBits(); bit++) {
            adder.add(byAttempt.apply(z.low().bit(bit), r0.low().bit(bit)), 1 << (p + bit));
            boolean forZ = (format.upperOffset(0) >> bit & 1) == 1;
            boolean forR0 = (format.upperOffset(format.zLength()) >> bit & 1) == 1;
            if (forZ || forR0) {
                adder.add(
                        byAttempt.apply(
                                forZ ? z.upper() : z.upper().zeros(),
                                forR0 ? r0.upper() : r0.upper().zeros()),
                        1 << (p + bit));
            }
        }
        SharedInts sum = adder.sum();

        Bits near = byAttempt.apply(z.near(), r0.near());
        Bits fails = gates.and(near, sum.bit(format.width() - 1).xor(byAttempt.apply(z.upper(), r0.upper())));
        RejectionCheck check = new RejectionCheck(
                format,
                mask.value(),
                OneHotDigits.of(gates, sum.range(0, format.width() - 1), DIGITS),
                near,
                fails,
                ZeroTest.prepare(gates, attempts),
                gates.engine().triples(ComparisonMask.GATES * words));
        sum.wipe();
        mask.summands().forEach(SharedInts::wipe);
        return check;
    }

    /**
     * @param cs for each attempt, c·s1 and then c·s2
     * @return one word for each attempt: 1 if it passes both checks, and otherwise 0
     */
    public Bits passes(Engine engine, Shares cs) {
        use();
        SharedGates gates = new SharedGates(engine, PreprocessingPool.of(triples));
        int[] masked = engine.open(Opening.MASKED, cs.map(this::movements).minus(r));

        // The carry into the sign is 1 exactly where the sum's low bits are above the complement of the public part.
        int width = format.width();
        long[][] slices = WordArrays.slice(complementOfPublicPart(masked), width);
        SharedInts rows = OneHotDigits.compare(digits, List.<long[][]>of(slices));
        fails.accumulate(near, WordArrays.not(slices[width - 1]));
        Bits failed = ComparisonMask.greater(
                gates,
                rows.range(0, DIGITS - 1)
                        .below(new SharedInts(List.of(near)))
                        .below(rows.range(DIGITS - 1, rows.width()))
                        .below(new SharedInts(List.of(fails))));

        Bits verdicts = zeroTest.allZero(gates, failed, ZeroTest.coinFrom(masked));
        wipe();
        return verdicts;
    }

    /** The check for one of that many equal groups of the attempts. */
    public RejectionCheck part(int index, int parts) {
        return new RejectionCheck(
                format,
                r.part(index, parts),
                digits.stream().map(table -> table.part(index, parts)).toList(),
                near.part(index, parts),
                fails.part(index, parts),
                zeroTest.part(index, parts),
                triples.map(bits -> bits.part(index, parts)));
    }

    /** The inverse of {@link #part}. The parts are used up. */
    public static RejectionCheck concat(List<RejectionCheck> parts) {
        parts.forEach(RejectionCheck::use);
        return new RejectionCheck(
                parts.get(0).format,
                Shares.concat(parts.stream().map(part -> part.r).toList()),
                OneHotDigits.concat(parts.stream().map(part -> part.digits).toList()),
                Bits.concat(parts.stream().map(part -> part.near).toList()),
                Bits.concat(parts.stream().map(part -> part.fails).toList()),
                ZeroTest.concat(parts.stream().map(part -> part.zeroTest).toList()),
                parts.get(0)
                        .triples
                        .followedBy(
                                parts.stream().skip(1).map(part -> part.triples).toList()));
    }

    public void wipe() {
        used = true;
        r.wipe();
        digits.forEach(table -> table.entries().wipe());
        near.wipe();
        fails.wipe();
        zeroTest.wipe();
        triples.wipe();
    }

    private void use() {
        if (used) {
            throw new IllegalStateException("a mask must not be used twice");
        }
        used = true;
    }

    /** γ1 − z moves against c·s1, and the scaled r0 with c·s2. */
    private int[] movements(int[] cs) {
        int zLength = format.zLength();
        int length = format.length();
        int odd = format.oddFactor();
        int[] x = new int[cs.length];
        for (int start = 0; start < cs.length; start += length) {
            for (int i = start; i < start + zLength; i++) {
                x[i] = Field.subtract(0, cs[i]);
            }
            for (int i = start + zLength; i < start + length; i++) {
                x[i] = Field.multiply(odd, cs[i]);
            }
        }
        return x;
    }

    /** g(a), less the lower threshold, and less what the adder took in with each ¬top, which is 2^p − 1 − top. */
    private int[] complementOfPublicPart(int[] masked) {
        int p = format.fractionBits();
        int surplus = format.summands * ((1 << p) - 1);
        int allBits = (1 << format.width()) - 1;
        int length = format.length();
        int[] complement = new int[masked.length];
        for (int start = 0; start < masked.length; start += length) {
            for (int place = 0; place < length; place++) {
                int a = masked[start + place];
                complement[start + place] =
                        ~(((a - format.lowest(place)) << p) - (a >> (Field.BITS - p)) - surplus) & allBits;
            }
        }
        return complement;
    }
}
