/** The signer service, its built-in CA, and the coseal command. */
package io.coseal.signer;
