/**
 * The protocols, each as straight-line code for one party.
 *
 * <p>A key is made by {@code KeyGeneration} in one signing set, and spread to its committee by {@code
 * Reshare}, which ends in a {@code KeyCheck}. To sign, a group makes {@code Presignatures} ahead of
 * time, and spends them in {@code FastSigning}.
 */
package io.coseal.mpc.protocol;
