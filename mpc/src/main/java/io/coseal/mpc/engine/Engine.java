package io.coseal.mpc.engine;

import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.Optional;

/**
 * One party's side of a computation on shared values. All parties must make the same calls in the same
 * order, each from one thread. Any call may throw an {@link AbortException}, after which the engine
 * must be closed.
 */
public interface Engine extends AutoCloseable {
    int COIN_WORDS = 4;

    Shares constant(int[] values);

    Bits constant(long[] words);

    /** Values that are uniform mod q, even given all that the tolerated parties know. */
    Shares randomShares(int count);

    Bits randomBits(int words);

    /** Verified triples for 64 AND gates a word. */
    Triples triples(int words);

    /**
     * x ∧ y, which the engine verifies before it opens anything more, or when it is settled. Empty unless that is cheaper for this engine than
     * spending triples.
     */
    default Optional<Bits> multiply(Bits x, Bits y) {
        return Optional.empty();
    }

    /** Verified triples for that many multiplications mod q. */
    FieldTriples products(int count);

    /** Fresh masks, 64 to a word. */
    Mask mask(int words);

    /** Integers below q, on bits, whose sum mod q is x. All that is opened for them is x under a fresh mask. */
    default List<SharedInts> summandsOf(Shares x) {
        return mask(x.count() / Long.SIZE).summandsOf(this, x);
    }

    /** Returns only after checking that no party altered the values; or, if they are masked, at least before any that are not. */
    int[] open(Opening kind, Shares shares);

    long[] open(Opening kind, Bits bits);

    /** Shows the observer each later opening, those that the engine makes for itself too. Tests hold them to invariant "listed openings". */
    void observe(OpeningObserver observer);

    /** Takes in this party's Shamir share of a stored key. */
    Shares load(int[] shamirShare);

    /** This party's Shamir share, in the form in which keys are stored. */
    int[] unload(Shares shares);

    /** 32 public random bytes that no party could influence. Among three, one that stalls may learn half of them early. */
    default byte[] coin() {
        return Packing.bytes(open(Opening.COIN, randomBits(COIN_WORDS)));
    }

    /** Adds public words to a share in place, which must not be in use elsewhere. */
    default Bits addConstant(Bits target, long[] words) {
        return target.add(constant(words));
    }

    /**
     * Integers that are uniform on [0, 2^width) and unknown to all, in both domains, as a mask with one summand.
     * Empty unless this engine has a cheaper way to them than converting random bits.
     */
    default Optional<Mask> randomIntegers(int words, int width) {
        return Optional.empty();
    }

    /** Checks all that has been opened or multiplied so far. Call it before shares pass to another lane. */
    default void settle() {}

    /** Whether shares carry MACs in place of redundancy. Nothing then shows a wrong stored share, and triples are too large to keep. */
    default boolean hasMacs() {
        return false;
    }

    /** Whether a provider deals the preprocessing. */
    default boolean isDealt() {
        return false;
    }

    /** Whether all parties can still get preprocessing. */
    default boolean isSupplied() {
        return true;
    }

    /** A view of this engine that trusts no provider to have dealt correctly.  */
    default Engine checkingPreprocessing() {
        return this;
    }

    /** Wipes the seeds and the unused preprocessing. */
    @Override
    void close();
}
