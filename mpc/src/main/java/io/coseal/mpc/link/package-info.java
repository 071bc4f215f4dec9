/**
 * How one party of a protocol talks to the others. A protocol holds a {@code MessageRounds} over
 * {@code Links}, which are Netty connections in a node and queues in tests and benchmarks. Every way
 * in which a run can end early is an {@code AbortException}.
 */
package io.coseal.mpc.link;
