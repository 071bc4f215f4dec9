/**
 * The honest-majority engine: 2t + 1 parties, of which t may cheat, with no dealer.
 *
 * <p>The members of a signing set first agree on {@code GroupSeeds}. From these, each lane of work gets
 * a {@code MajorityEngine} with streams of its own. {@code Prss} turns the streams into random sharings
 * with no messages, the two openers check every opening, and {@code TripleFactory} makes and verifies
 * triples. docs/security.md gives the arguments.
 */
package io.coseal.mpc.majority;
