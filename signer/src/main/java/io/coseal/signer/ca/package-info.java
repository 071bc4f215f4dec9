/**
 * The built-in CA. {@code IssuanceService} drafts, records and has the nodes sign; {@code CaRegistry} keeps the
 * CAs themselves; {@code CrlPublisher} and {@code OcspResponder} tell the world what is revoked; {@code RenewalScheduler} renews
 * what they publish.
 */
package io.coseal.signer.ca;
