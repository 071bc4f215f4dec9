/**
 * A node's own judgement of what a {@code ca} key is asked to sign. {@code ToBeSigned} accepts only
 * well-formed DER of a known kind, and {@code PolicyCheck} holds it against the administrators' policy.
 */
package io.coseal.mpc.policy;
