/**
 * A node's own judgement of what a {@code ca} key is asked to sign. {@code ToBeSigned} accepts only
 * well-formed DER of a known kind, and {@code PolicyCheck} holds it against the administrators' policy.
 *
 * <p>The {@code Format} classes say what is well formed under any policy, within the {@code DerLimits}. The
 * {@code Rules} classes apply one policy.
 */
package io.coseal.node.policy;
