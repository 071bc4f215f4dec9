/** Names, key types and strict DER. {@code ToBeSigned} takes only what is well formed under any policy. */
package io.coseal.wire.x509;
