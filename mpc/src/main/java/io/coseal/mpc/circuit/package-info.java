/**
 * Boolean circuits and conversions on shared vectors, for any engine. {@code Gates} evaluates one layer
 * of AND gates in a round, and the other classes are built from it. Their control flow depends only on
 * sizes and on opened values.
 */
package io.coseal.mpc.circuit;
