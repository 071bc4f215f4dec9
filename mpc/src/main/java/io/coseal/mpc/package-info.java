/** The protocols, which know nothing of certificates or disks. Start at {@code TrustSchemes}. */
package io.coseal.mpc;
