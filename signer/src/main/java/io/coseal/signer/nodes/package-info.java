/**
 * The service's side of the nodes. {@code NodeLinks} carries calls, {@code Coordinator} finds a signing
 * set that works, and {@code Keys} keeps the public records of keys in step with the nodes. {@code Sittings}
 * asks custodians, and {@code Clerk} takes their answers.
 */
package io.coseal.signer.nodes;
