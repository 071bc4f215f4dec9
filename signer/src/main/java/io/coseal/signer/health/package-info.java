/** Whether the CA can do its job, for /health, the metrics, the log and the status command. */
package io.coseal.signer.health;
