/**
 * Measurement. The JMH suites are {@code Kernels}, {@code Circuits}, {@code KeyGenerations}, {@code Signatures} and
 * {@code LargeCaBenchmark}. {@code Issuance} loads a cluster of real processes, and {@code Report} writes the performance page.
 */
package io.coseal.benchmarks;
