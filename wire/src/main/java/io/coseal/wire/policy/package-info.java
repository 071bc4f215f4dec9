/** What administrators allow a key to sign, as they edit it and as they sign it. */
package io.coseal.wire.policy;
