/**
 * Kao's profile P3+: people hold the shares, and each lends a {@code SplitShare} to two computing nodes for one task.
 * The nodes then sign, or deal new shares in a {@code ShareHandover}.
 */
package io.coseal.mpc.custody;
