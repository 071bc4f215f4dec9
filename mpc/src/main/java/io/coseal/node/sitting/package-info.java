/** A task for a key's custodians, and their answers, as nodes, custodians and the service all check them. */
package io.coseal.node.sitting;
