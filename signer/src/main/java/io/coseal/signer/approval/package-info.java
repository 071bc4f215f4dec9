/** Carries out what the administrators approve, at the nodes and in the built-in CA. */
package io.coseal.signer.approval;
