/**
 * The built-in CA. {@code Issuer} drafts, records and has the nodes sign; {@code Authorities} keeps the
 * CAs themselves; {@code Crls} and {@code Ocsp} tell the world what is revoked; {@code Upkeep} renews
 * what they publish.
 */
package io.coseal.signer.ca;
