/**
 * ACME, RFC 8555, as a front on the issuance service. {@link io.coseal.signer.acme.RequestVerifier} authenticates each
 * request. The nodes look at challenges and check the proof for themselves, so nothing here is trusted.
 */
package io.coseal.signer.acme;
