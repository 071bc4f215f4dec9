/**
 * What clients, the service and the nodes must all read in the same way: identities, the roster, and
 * the statements that they sign. It runs inside other people's servers, so it reaches Bouncy Castle
 * only through interfaces that version 1.79 has too.
 */
package io.coseal.wire;
