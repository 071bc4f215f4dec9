/**
 * A node's audit log: lines of JSON, each holding the hash of the one before, and a signed checkpoint
 * of where they end. {@code AuditLog} writes one, and {@code LogCheck} and {@code LogComparison} verify
 * those of a whole cluster.
 */
package io.coseal.node.audit;
