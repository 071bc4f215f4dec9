/**
 * One node: a process with its own folder, identity, shares, policies and audit log.
 *
 * <p>{@code Node} wires it together. {@code CallServer} hands each of a service's calls to {@code
 * KeyCreator}, {@code Administration} or {@code RequestSigner}, and each of those checks the
 * administrators' or the requester's signatures itself before it joins a run.
 */
package io.coseal.mpc.node;
