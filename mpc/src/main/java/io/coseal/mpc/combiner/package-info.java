/**
 * Kao's profile P1: signers with Shamir shares, and a combiner that is trusted with the key.
 *
 * <p>A node starts each run with a {@code CombinerTask}. {@code KeyDealing} makes or renews shares. To sign, each
 * signer's {@code CombinerSigning} sends {@code SignerContribution}s to the combiner's {@code SignatureCombiner}, and {@code
 * BlameProtocol} finds who sent a wrong one. {@code SignerLinks} and {@code CombinerLink} are the two ends of those messages.
 */
package io.coseal.mpc.combiner;
