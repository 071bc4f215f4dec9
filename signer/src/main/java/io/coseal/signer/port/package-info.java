/** An HTTP server for anonymous peers, which holds no thread for any of them. Start at {@link HttpPort}. */
package io.coseal.signer.port;
