/**
 * Keeps the database level with the nodes' record. {@link io.coseal.signer.record.RecordSync} copies what either side
 * lacks, and {@link io.coseal.signer.record.ClusterRecord} writes what a caller waits for.
 */
package io.coseal.signer.record;
