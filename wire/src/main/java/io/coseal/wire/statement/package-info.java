/** Everything that an identity signs. Released clients parse these strictly, so none gains a field. */
package io.coseal.wire.statement;
