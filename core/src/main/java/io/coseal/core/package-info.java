/**
 * The mathematics of FIPS 204, as the pieces that threshold protocols are built from. Names follow
 * the standard. Coefficients are always held in [0, q). There is no I/O here, and no signer.
 */
package io.coseal.core;
