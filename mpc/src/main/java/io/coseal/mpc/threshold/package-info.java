/**
 * The dishonest-majority engine: T parties, of which all but one may cheat, and an honest provider of
 * correlated randomness.
 *
 * <p>A value is shared additively, with SPDZ MACs under keys that only the provider knows whole. The
 * members first agree on a {@code ThresholdGroup}. Each lane's {@code ThresholdEngine} draws {@code
 * Material} from a {@code Feed}, which the provider's {@code Dealer} fills, and has its openings checked
 * by a {@code MacCheck}. {@code Wariness} checks the provider's work when a key is generated.
 * {@code GarbledStages} evaluates what the provider's {@code Garbling} streams.
 */
package io.coseal.mpc.threshold;
