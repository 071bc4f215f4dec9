/**
 * The agent behind the PKCS#11 module. {@link io.coseal.signer.pkcs11.Agent} takes connections, {@code CallHandler} reads
 * each call, and {@code Token} knows the objects. The module keeps the sessions and the login, so no call depends on another.
 */
package io.coseal.signer.pkcs11;
