/**
 * The signers as their own source of preprocessing, from oblivious transfer. It is secure with abort while one of them is honest.
 *
 * <p>For each ordered pair, the <i>holder</i> has a value x and a tag M, and the <i>verifier</i> has a key and K = M + key·x. Read
 * the layers in this order:
 *
 * <ol>
 *   <li>{@code BaseTransfer}s on ML-KEM, and
 *   <li>a {@code SeedTree} for each digit of a key, which an {@code OtSession} runs once for each group;
 *   <li>{@code BitAuthenticator} and
 *   <li>{@code ResidueAuthenticator}, which tag a holder's values;
 *   <li>{@code AndTriples};
 *   <li>{@code Masks}, on {@code DualBits} and a {@code ProductProof};
 *   <li>{@code FieldProducts}.
 * </ol>
 */
package io.coseal.mpc.ot;
