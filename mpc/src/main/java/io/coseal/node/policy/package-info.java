/** A node's own judgement of what a {@code ca} key is asked to sign. {@code PolicyCheck} applies the rules. */
package io.coseal.node.policy;
