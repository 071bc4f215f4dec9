/**
 * A node's part in ACME. {@link io.coseal.node.acme.ChallengeValidator} looks at challenges, and the rest reads what an
 * account has signed, for the service too.
 */
package io.coseal.node.acme;
