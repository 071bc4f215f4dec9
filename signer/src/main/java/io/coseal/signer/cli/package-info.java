/** The {@code coseal} command, with one class for each noun. Only {@code service run} starts Spring. */
package io.coseal.signer.cli;
