/**
 * Connections between nodes, and from a service to a node: Netty, under mutual TLS 1.3 with
 * X25519MLKEM768 and pinned ML-DSA identities. An {@code Endpoint} listens and dials, and a {@code
 * RunMultiplexer} carries many runs over one connection to each peer.
 */
package io.coseal.node.net;
