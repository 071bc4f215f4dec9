/**
 * One node: a process with its own folder, identity, shares, policies and audit log.
 *
 * <p>{@code Node} has the sockets. {@code Desk} hands each of a service's calls to {@code KeyCreator},
 * {@code Resharer}, {@code Administration} or {@code RequestSigner}, and each of those checks the
 * administrators' or the requester's signatures itself before it joins a run. So does {@code Sittings}, for
 * custodians. {@code Provider} and {@code Combiner} are the two other servers, each behind an {@code Outpost}.
 *
 * <p>Every run starts in {@code Runs}, which asks {@code Quarantine} and {@code EarlyEnds} whether its nodes may work
 * together now.
 */
package io.coseal.mpc.node;
