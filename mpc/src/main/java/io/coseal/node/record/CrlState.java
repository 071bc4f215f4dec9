package io.coseal.node.record;

import java.math.BigInteger;

/**
 * How far a key's CRLs have got at one node. Both are 0 before the first.
 *
 * @param signed the number of the latest that it holds
 * @param begun the highest number that it has begun to sign, or seen signed
 */
public record CrlState(String key, BigInteger signed, BigInteger begun) {}
