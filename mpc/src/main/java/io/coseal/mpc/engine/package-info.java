/**
 * What a protocol is written against. {@code Shares} and {@code Bits} are one party's shares of whole
 * vectors, and linear maps on them are local. An {@code Engine} supplies everything else: randomness,
 * triples, masks and checked openings.
 */
package io.coseal.mpc.engine;
