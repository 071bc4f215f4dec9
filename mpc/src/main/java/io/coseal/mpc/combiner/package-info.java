/**
 * Kao's profile P1: signers with Shamir shares, and a combiner that is trusted with the key.
 *
 * <p>A node starts each run with a {@code Summons}. {@code KeyDealing} makes or renews shares. To sign, each
 * signer's {@code CombinerSigning} sends {@code Contribution}s to the combiner's {@code Combining}, and {@code
 * Blame} finds who sent a wrong one. {@code Hub} and {@code Spoke} are the two ends of those messages.
 */
package io.coseal.mpc.combiner;
