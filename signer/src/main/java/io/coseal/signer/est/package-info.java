/**
 * EST, RFC 7030 and RFC 8951, as a front on the issuance service. Each user is a credential whose key the service holds,
 * so the nodes enforce its scope, and a break-in at the service gets that scope.
 */
package io.coseal.signer.est;
