package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.json.TypeTag;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * One epoch of a key. Each node, and each custodian, signs it once its share is safely on disk, so a record that all of
 * them have signed shows that the epoch exists.
 *
 * @param generation of the roster, under which its nodes signed
 * @param charter the digest of the approved proposal that named this spec and these nodes
 * @param imported whether the key once existed whole
 * @param publicKey a DER SubjectPublicKeyInfo
 */
@TypeTag("KeyRecord")
public record KeyRecord(
        Bytes cluster,
        int generation,
        String name,
        KeySpec spec,
        List<Integer> nodes,
        Bytes charter,
        Epoch epoch,
        boolean imported,
        Bytes publicKey)
        implements Statement {
    /**
     * @param number rises with each refresh or reshare; those that failed leave gaps
     * @param since the number of the first epoch under this charter
     * @param approval the digest of the approved proposal that let it be made
     * @param transcript the hash of the run that made the shares
     * @param shareDigests under a combiner, one for each node's share, by which it tells a wrong share from a right one
     */
    public record Epoch(
            long number, long since, Instant made, Bytes approval, Bytes transcript, List<Bytes> shareDigests) {}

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

    /** Whether more of its nodes are among these than can be compromised. */
    public boolean hasAnHonestNodeAmong(List<Integer> witnesses) {
        return nodes.stream().filter(witnesses::contains).count() > spec.tolerance();
    }

    /** Duolithium's setting: the first of two nodes is a client, and the server learns neither message nor signature. */
    public boolean hasClient() {
        return spec.purpose() == KeySpec.Purpose.RAW && spec.trust() == KeySpec.Trust.THRESHOLD && nodes.size() == 2;
    }

    public boolean isOfSameKeyAs(KeyRecord other) {
        return name.equals(other.name) && publicKey.equals(other.publicKey);
    }

    public boolean precedes(KeyRecord other) {
        return isOfSameKeyAs(other) && epoch.number < other.epoch.number;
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

    /** For a combiner key. */
    public List<Bytes> shareDigestsOf(List<Integer> some) {
        return some.stream()
                .map(node -> epoch.shareDigests.get(nodes.indexOf(node)))
                .toList();
    }

    public List<PublicIdentity> custodians() {
        return spec.custody().map(Custody::custodians).orElse(List.of());
    }

    public boolean isOrderedBy(Act act) {
        if (act instanceof Act.CreateKey order) {
            return order.spec().equals(spec)
                    && order.nodes().equals(nodes)
                    && order.imported()
                            .map(Act.Origin::publicKey)
                            .equals(Optional.of(publicKey).filter(any -> imported));
        }
        return act instanceof Act.Reshare order
                && order.equals(new Act.Reshare(spec, nodes, imported, publicKey, order.policy()));
    }
}
