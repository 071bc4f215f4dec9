/**
 * What runs on an operator's own machine, and trusts the service with nothing: drafting what
 * administrators sign, putting it in plain words, and auditing the nodes.
 */
package io.coseal.signer.admin;
