/**
 * The built-in CA, which reaches its keys only through {@code KeySigner}. Every certificate comes from {@code
 * IssuanceService}, and every revocation goes through {@code RevocationService}. {@code CrlPublisher} and {@code
 * OcspResponder} publish what is revoked, and {@code RenewalScheduler} keeps that fresh.
 */
package io.coseal.signer.ca;
