/**
 * The honest-majority engine: 2t + 1 parties, of which t may cheat, with no dealer.
 *
 * <p>The members of a signing set first agree on {@code GroupSeeds}. From these, each lane of work gets a {@code
 * MajorityEngine}, which picks its parts by the set's size. Bits are {@code ReplicatedBits} among three, and {@code ShamirBits}
 * among more. Up to seven members draw randomness from {@code Prss} and open round a {@code RingTopology}; more use {@code
 * RandomnessExtraction} and {@code DelegatedOpener}. Seven take their masks from the former too. {@code Multiplier} computes AND gates, and
 * {@code ProductCheck} verifies them before anything is opened. docs/security.md gives the arguments.
 */
package io.coseal.mpc.majority;
