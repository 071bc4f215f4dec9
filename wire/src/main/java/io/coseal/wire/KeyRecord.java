package io.coseal.wire;

import java.util.List;

/**
 * One epoch of a key. Each node signs it once its share is safely on disk, so a record that all of
 * them have signed shows that the key exists.
 *
 * @param charter the digest of the approved proposal that named this spec and these nodes
 * @param transcript the hash of the run that made this epoch's shares
 * @param imported whether the key once existed whole
 * @param publicKey a DER SubjectPublicKeyInfo
 */
public record KeyRecord(
        Bytes cluster,
        String name,
        KeySpec spec,
        List<Integer> nodes,
        long epoch,
        Bytes charter,
        Bytes transcript,
        boolean imported,
        Bytes publicKey)
        implements Statement {
    public KeyRecord {
        Text.requireName("a key", name);
        spec.requireEnough(nodes);
    }

    public boolean canSignWith(List<Integer> up) {
        return nodes.stream().filter(up::contains).count() >= spec.signers();
    }

    /** Whether every signing set holds more of these nodes than can be compromised, and so an honest one. */
    public boolean bindsEverySigningSet(List<Integer> informed) {
        return spec.signers()
                        - nodes.stream()
                                .filter(node -> !informed.contains(node))
                                .count()
                > spec.tolerance();
    }

    public String describe() {
        return "%s, %s mode, purpose %s; %s%s"
                .formatted(
                        spec.algorithm(),
                        spec.mode(),
                        spec.purpose(),
                        spec.describeTrust(nodes.size()),
                        imported ? "; imported, so it once existed whole" : "");
    }
}
