/**
 * The protocols on an engine, each as straight-line code for one party.
 *
 * <p>A key is made by {@code KeyGeneration} in one signing set, and spread to its committee by {@code Reshare}, which ends
 * in a {@code KeyCheck}. To sign, members turn a {@code GroupPlan} into a {@code SigningProtocol}, which a {@code SigningGroup} keeps supplied.
 * {@code FastSigning} spends {@code Presignatures}, and {@code StrictSigning} runs {@code StrictAttempts}.
 */
package io.coseal.mpc.protocol;
