/**
 * A JCA provider whose keys are a cluster's. Load the {@code Coseal} key store from the properties that
 * {@code coseal plugin export} writes, and sign with its keys as with any others.
 */
package io.coseal.jca;
