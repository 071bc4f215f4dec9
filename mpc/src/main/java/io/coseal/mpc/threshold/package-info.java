/**
 * The dishonest-majority engine: T parties, of which all but one may cheat, and an honest provider of
 * correlated randomness.
 *
 * <p>A value is shared additively, with SPDZ MACs under keys that only the provider knows whole. The
 * members first agree on a {@code ThresholdGroup}. Each lane's {@code ThresholdEngine} draws {@code
 * ChunkShare} from a {@code ProviderSource}, which the provider's {@code ProviderDealer} fills, and has its openings checked
 * by a {@code MacCheck}. {@code SacrificingEngine} checks the provider's work when a key is generated.
 * {@code GarbledStages} evaluates what the provider's {@code GarbledTableStream} streams.
 */
package io.coseal.mpc.threshold;
