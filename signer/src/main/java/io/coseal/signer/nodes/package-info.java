/**
 * The service's side of the nodes. {@code NodeClient} carries calls, {@code SigningCoordinator} finds a signing set that
 * works, and {@code KeyRegistry} keeps the public records of keys in step with the nodes. {@code SittingRequests} asks
 * custodians, and {@code SittingCoordinator} takes their answers. {@code ClusterKeySigner} hides all this from the CA.
 */
package io.coseal.signer.nodes;
