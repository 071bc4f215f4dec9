/** What the service and the nodes say to each other about ACME. */
package io.coseal.wire.acme;
