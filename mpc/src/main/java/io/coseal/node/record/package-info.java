/**
 * Invariant "nodes are the record". Every node keeps each built-in CA's certificates, revocations and latest CRL, and the
 * credentials. Each {@link io.coseal.node.record.Entry} proves itself, so any copy can be mended from any other.
 *
 * <p>{@link io.coseal.node.record.RecordKeeper} takes entries in, and {@link io.coseal.node.record.SigningRecord} holds
 * what is to be signed against them. {@link io.coseal.node.record.RecordSet} is how two copies are compared.
 */
package io.coseal.node.record;
