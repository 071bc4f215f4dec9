/**
 * One node: a process with its own folder, identity, shares, policies and audit log.
 *
 * <p>{@code Node} has the sockets. {@code CallDispatcher} hands each of a service's calls to {@code KeyCreator},
 * {@code Resharer}, {@code Administration} or {@code RequestSigner}, and each of those checks the
 * administrators' or the requester's signatures itself before it joins a run. So does {@code Sittings}, for
 * custodians. {@code ProviderServer} and {@code CombinerServer} are the two other servers, each behind an {@code HelperEndpoint}.
 *
 * <p>Every run starts in {@code RunAdmission}, which asks {@code Quarantine} and {@code EarlyEndThrottle} whether its nodes may work
 * together now.
 */
package io.coseal.node;
