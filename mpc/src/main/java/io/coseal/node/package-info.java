/**
 * One node: a process with its own folder, identity, shares, policies and audit log.
 *
 * <p>{@code Node} has the sockets. {@code CallDispatcher} hands each of a service's calls to {@code KeyCreator}, {@code
 * Resharer}, {@code Administration}, {@code RequestSigner} or {@code SittingHandler}. Each of those checks the signatures
 * itself before it joins a run. {@code ProviderServer} and {@code CombinerServer} are the two helpers' servers.
 */
package io.coseal.node;
