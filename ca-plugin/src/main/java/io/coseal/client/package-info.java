/**
 * The signer service's client. It trusts the service with nothing: a key is believed on its nodes'
 * signatures, and a signature once it verifies.
 */
package io.coseal.client;
