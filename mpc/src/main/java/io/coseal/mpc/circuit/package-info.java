/**
 * Boolean circuits and conversions on whole vectors. A circuit that takes {@code BooleanGates} opens nothing, and so can be
 * garbled too; one that takes {@code SharedGates} needs an engine. {@code RejectionCheck} is the heart of {@code fast} mode, and
 * the three {@code StrictStage}s of {@code strict} mode. Control flow depends only on sizes and on opened values.
 */
package io.coseal.mpc.circuit;
