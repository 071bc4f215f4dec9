/** What a service asks of a node, and what the node answers. A node trusts nothing in a call but its signatures. */
package io.coseal.node.call;
