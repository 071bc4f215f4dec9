/**
 * Kao's profile P3+: people hold the shares, and lend them to two computing nodes for one task.
 *
 * <p>The task is a {@code Sitting}, which reaches each {@code Custodian} as a {@code SittingNotice}. Each sends one {@code
 * CustodianAnswer}, with the {@code SplitShare} of their share. The nodes then sign, or deal new shares in a {@code ShareHandover}.
 */
package io.coseal.mpc.custody;
