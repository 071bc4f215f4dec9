package io.coseal.mpc.engine;

import java.util.List;

/**
 * A vector r that is uniform mod q, shared in both domains.
 *
 * @param value r, mod q
 * @param summands integers below q whose sum mod q is r. They are left unsummed, so that a circuit
 *     can add them and its own operand in one pass.
 */
public record Mask(Shares value, List<Word> summands) {}
