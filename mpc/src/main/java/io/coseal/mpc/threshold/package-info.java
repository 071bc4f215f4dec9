/**
 * The dishonest-majority engine: T parties, of which all but one may cheat. Values are shared additively, with SPDZ MACs.
 *
 * <p>The members agree on a {@code ThresholdGroup}. Each lane's {@code ThresholdEngine} draws from a {@code
 * PreprocessingSource}, and a {@code MacCheck} checks its openings. {@code SacrificingEngine} checks a provider too.
 */
package io.coseal.mpc.threshold;
