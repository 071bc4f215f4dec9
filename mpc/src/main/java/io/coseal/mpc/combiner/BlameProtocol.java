package io.coseal.mpc.combiner;

import static java.util.Objects.requireNonNull;

import io.coseal.core.Challenge;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.wire.Bytes;
import io.coseal.wire.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Kao, §6.2. Each signer shows the combiner its share, its pad and its seeds, all of which it was committed to
 * before, and the combiner works out what it should have sent. That depends on nothing that another signer says,
 * so an honest one is never named.
 */
final class BlameProtocol {
    /** What was said in a batch. The signers' parts are in their order. */
    @SuppressWarnings("ArrayRecordComponent")
    record Transcript(
            long serial,
            byte[] nonce,
            List<byte[]> commitments,
            List<int[]> maskedPads,
            List<Challenge> challenges,
            List<int[]> responses) {}

    /** For all evidence together, so that the ruling comes while the honest signers still wait for it. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private final SignerLinks nodeLinks;
    private final NodeSet signers;
    private final CombinerTask.Sign task;
    private final byte[] groupId;

    /** By signer, and then by peer, for the pairs that agree. */
    private final Map<Integer, Map<Integer, byte[]>> seedDigests = new TreeMap<>();

    /** Takes the signers' digests of their seeds, and tells each which of its peers agree. */
    BlameProtocol(SignerLinks nodeLinks, CombinerTask.Sign task, byte[] groupId) {
        this.nodeLinks = nodeLinks;
        this.task = task;
        this.groupId = groupId;
        signers = nodeLinks.nodes();
        for (int signer : signers) {
            seedDigests.put(signer, new TreeMap<>());
            signers.without(signer)
                    .forEach(peer ->
                            digestsOf(signer).put(peer, nodeLinks.receive(signer, Step.ECHO, LabelledHash.BYTES)));
        }
        for (int signer : signers) {
            digestsOf(signer)
                    .entrySet()
                    .removeIf(own -> !Arrays.equals(
                            own.getValue(), digestsOf(own.getKey()).get(signer)));
            byte[] agreed = new byte[signers.size()];
            digestsOf(signer).keySet().forEach(peer -> agreed[signers.indexOf(peer)] = 1);
            nodeLinks.send(signer, Step.ECHO, agreed);
        }
    }

    CheatingException inquire(Transcript batch) {
        Map<Integer, String> faults = new TreeMap<>();
        List<Integer> silent = new ArrayList<>();
        Deadline deadline = Deadline.after(PATIENCE);
        for (int signer : signers) {
            try {
                examine(signer, batch, length -> nodeLinks.receiveBy(deadline, signer, Step.EVIDENCE, length));
            } catch (CheatingException e) {
                faults.put(signer, String.valueOf(e.getMessage()));
            } catch (PeerLostException e) {
                silent.add(signer);
            }
        }
        // Silence alone proves nothing. But someone's part is wrong, and all the others' are right.
        if (faults.isEmpty() && silent.size() == 1) {
            return SignerLinks.named(silent.get(0), "sent a wrong part, and then withheld its evidence");
        }
        return faults.isEmpty()
                ? new CheatingException("a part is wrong, and nodes " + new NodeSet(silent) + " gave no evidence")
                : new CheatingException(String.join("; ", faults.values()), new NodeSet(List.copyOf(faults.keySet())));
    }

    private void examine(int signer, Transcript batch, IntFunction<byte[]> evidence) {
        int place = signers.indexOf(signer);
        try (WipeScope scratch = new WipeScope()) {
            KeyShare share = scratch.add(new KeyShare(
                    task.publicKey(),
                    SignerLinks.residues(
                            signer, evidence.apply(SharedKey.length(task.params()) * Packing.RESIDUE_BYTES))));
            Bytes onRecord = task.shareDigests().get(place);
            require(KeyDealing.digestOf(signer, share).equals(onRecord), signer, "used a wrong share of the key");
            int[] pad = scratch.add(SignerLinks.residues(
                    signer, evidence.apply(batch.maskedPads.get(place).length * Packing.RESIDUE_BYTES)));
            byte[] commitment = SignerContribution.commitment(groupId, signer, batch.serial, pad);
            require(Arrays.equals(commitment, batch.commitments.get(place)), signer, "had not committed to its pad");
            Map<Integer, byte[]> seeds = new TreeMap<>();
            digestsOf(signer).forEach((peer, digest) -> {
                byte[] seed = scratch.add(evidence.apply(LabelledHash.BYTES));
                require(
                        Arrays.equals(SignerContribution.digestOfSeed(groupId, seed), digest),
                        signer,
                        "had not committed to its seeds");
                seeds.put(peer, seed);
            });

            SignerContribution due =
                    scratch.add(new SignerContribution(signer, signers, share, pad, seeds, batch.nonce));
            require(
                    Arrays.equals(scratch.add(due.maskedPad()), batch.maskedPads.get(place)),
                    signer,
                    "sent a wrong share of the pad");
            require(
                    Arrays.equals(scratch.add(due.responses(batch.challenges)), batch.responses.get(place)),
                    signer,
                    "sent a wrong response");
        }
    }

    private Map<Integer, byte[]> digestsOf(int signer) {
        return requireNonNull(seedDigests.get(signer));
    }

    private static void require(boolean condition, int signer, String otherwise) {
        if (!condition) {
            throw SignerLinks.named(signer, otherwise);
        }
    }
}
