/** Ordinary ML-DSA, and secrets that are stored under a key or a passphrase. */
package io.coseal.wire.crypto;
