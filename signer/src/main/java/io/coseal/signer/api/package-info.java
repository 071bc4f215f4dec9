/** The bodies of the built-in CA's routes, as the service and the command both see them. */
package io.coseal.signer.api;
