/** An operator's home folder, and a whole cluster as processes on one machine. */
package io.coseal.signer.cluster;
