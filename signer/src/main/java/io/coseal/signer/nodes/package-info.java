/**
 * The service's side of the nodes. {@code NodeClient} carries calls, {@code SigningCoordinator} finds a signing
 * set that works, and {@code KeyRegistry} keeps the public records of keys in step with the nodes. {@code Sittings}
 * asks custodians, and {@code SittingCoordinator} takes their answers.
 */
package io.coseal.signer.nodes;
