package io.coseal.node.record;

import java.time.Instant;

/**
 * How far a key's CRLs have got at one node. Both are 0 before the first.
 *
 * @param signed the number of the latest that it holds
 * @param begun the highest number that it has begun to sign, or seen signed
 */
public record CrlState(String key, long signed, long begun) {
    private static final long HIGHEST_ADOPTED = 1L << 62;

    /** It rises with time, so that no number can use up all later ones. */
    public static long highestNumber(Instant now) {
        return HIGHEST_ADOPTED + now.toEpochMilli();
    }
}
