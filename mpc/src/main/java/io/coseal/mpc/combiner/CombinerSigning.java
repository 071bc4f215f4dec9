package io.coseal.mpc.combiner;

import static java.util.Objects.requireNonNull;

import io.coseal.core.Challenge;
import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.Batch;
import io.coseal.mpc.protocol.BatchSizes;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SigningProtocol;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A signer's side of Kao's Algorithms 2 and 3. It learns only each attempt's c̃, and the signature. */
public final class CombinerSigning implements SigningProtocol<CombinerSigning.Pad> {
    /** This signer's shares of a batch's pads, which are uniform mod q. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Pad(long serial, int[] share) implements Batch {
        @Override
        public void wipe() {
            Arrays.fill(share, 0);
        }
    }

    private final CombinerLink combiner;
    private final MessageRounds dealing;
    private final KeyShare share;
    private final ParameterSet params;
    private final byte[] groupId;
    private final Map<Integer, byte[]> seeds = new TreeMap<>();
    private final Prg random = Prg.fresh();
    private final BatchSizes sizes;
    private long nextSerial;

    /** @param shareDigests in the signers' order */
    public CombinerSigning(Run run, GroupPlan plan, KeyShare stored, List<Bytes> shareDigests) {
        NodeSet signers = plan.signers().members();
        params = stored.publicKey().params();
        combiner = new CombinerLink(run.lane(Run.SIGNING));
        dealing = new MessageRounds(run.lane(Run.PREPROCESSING), signers);
        Bytes publicKey = Bytes.of(stored.publicKey().encodeInFull());
        groupId = combiner.convene(new CombinerTask.Sign(
                Bytes.digestOf(plan.task()), Algorithm.valueOf(params.name()), publicKey, signers.ids(), shareDigests));
        combiner.send(Step.WIDTH, new byte[] {(byte) plan.width()});
        try {
            agreeOnSeeds();
            sizes = plan.sizes(combiner.receive(Step.WIDTH, 1)[0]);
        } catch (RuntimeException e) {
            wipeSeeds();
            random.wipe();
            throw e;
        }
        share = new KeyShare(stored.publicKey(), stored.values().clone());
    }

    @Override
    public BatchSizes sizes() {
        return sizes;
    }

    /**
     * Algorithm 2, with a constant term that is uniform mod q. A uniform polynomial of degree T − 1 is the same as
     * uniform values at the T signers' points, so those are what each signer deals. Any values at all lie on such a
     * polynomial, so there is no wrong deal.
     */
    @Override
    public Optional<List<Pad>> prepare(long firstSerial) {
        int length = sizes.width() * params.l() * ParameterSet.N;
        int total = sizes.batchesInRefill() * length;
        try (WipeScope scratch = new WipeScope()) {
            dealing.peers()
                    .forEach(peer ->
                            dealing.sendSecret(peer, Step.DEAL, Packing.bytes(scratch.add(random.residues(total)))));
            int[] sum = scratch.add(random.residues(total));
            for (int peer : dealing.peers()) {
                int[] part = orZeros(
                        () -> Packing.residues(
                                scratch.add(dealing.receive(peer, Step.DEAL, total * Packing.RESIDUE_BYTES))),
                        () -> new int[total]);
                Residues.addInto(sum, 1, scratch.add(part));
            }
            return Optional.of(IntStream.range(0, sizes.batchesInRefill())
                    .mapToObj(i -> new Pad(firstSerial + i, Arrays.copyOfRange(sum, i * length, (i + 1) * length)))
                    .toList());
        }
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Supplier<Pad> pads, Runnable beforeRelease) {
        if (deterministic) {
            throw new IllegalArgumentException("the combiner's nonce is random");
        }
        Optional<byte[]> signature = attempt(mu, pads.get(), beforeRelease);
        while (signature.isEmpty()) {
            signature = attempt(mu, pads.get(), () -> {});
        }
        return signature.get();
    }

    @Override
    public void endPreparing() {
        random.wipe();
    }

    @Override
    public void endSigning() {
        share.wipe();
        wipeSeeds();
    }

    private void wipeSeeds() {
        seeds.values().forEach(seed -> Arrays.fill(seed, (byte) 0));
    }

    private Optional<byte[]> attempt(byte[] mu, Pad pad, Runnable beforeRelease) {
        if (pad.serial < nextSerial) {
            throw new IllegalStateException("a pad must not be used twice");
        }
        nextSerial = pad.serial + 1;
        try (WipeScope scratch = new WipeScope()) {
            // Round 1. The combiner answers only if every signer named this μ.
            combiner.send(Step.AGREEMENT, mu);
            combiner.send(
                    Step.NONCE_COMMITMENT,
                    SignerContribution.commitment(groupId, dealing.self(), pad.serial, pad.share));
            byte[] nonce = combiner.receive(Step.NONCE_COMMITMENT, LabelledHash.BYTES);
            SignerContribution own = scratch.add(
                    new SignerContribution(dealing.self(), dealing.members(), share, pad.share, seeds, nonce));

            // Round 2.
            combiner.sendSecret(Step.MASKED_PAD, Packing.bytes(scratch.add(own.maskedPad())));
            List<Challenge> challenges = IntStream.range(0, sizes.width())
                    .mapToObj(i ->
                            Challenge.ofHash(params, combiner.receive(Step.CHALLENGES, params.commitmentHashBytes())))
                    .toList();

            // Round 3.
            beforeRelease.run();
            combiner.sendSecret(Step.RESPONSE_SHARES, Packing.bytes(scratch.add(own.responses(challenges))));
            return outcome(mu, pad, combiner.receive(Opening.VERDICT, 1)[0]);
        } finally {
            pad.wipe();
        }
    }

    private Optional<byte[]> outcome(byte[] mu, Pad pad, byte verdict) {
        if (verdict == SignatureCombiner.REJECTED) {
            return Optional.empty();
        }
        if (verdict == SignatureCombiner.WRONG) {
            combiner.sendSecret(Step.EVIDENCE, share.encode());
            combiner.sendSecret(Step.EVIDENCE, Packing.bytes(pad.share));
            seeds.values().forEach(seed -> combiner.sendSecret(Step.EVIDENCE, seed.clone()));
        }
        // After evidence, a ruling comes in its place.
        byte[] signature = combiner.receive(Opening.RESPONSE, params.signatureBytes());
        if (!share.publicKey().verifies(mu, signature)) {
            throw new CheatingException("the combiner's signature does not verify");
        }
        return Optional.of(signature);
    }

    /**
     * The lower id of each pair picks its seed, and both give the combiner a digest. If those differ, one of the two
     * lies, though no one can tell which. That pair's mask would hide nothing, so it is left out.
     */
    private void agreeOnSeeds() {
        for (int peer : dealing.peers()) {
            if (peer > dealing.self()) {
                byte[] seed = Prg.freshBytes(LabelledHash.BYTES);
                seeds.put(peer, seed);
                dealing.sendSecret(peer, Step.SEEDS, seed.clone());
            }
        }
        for (int peer : dealing.peers()) {
            byte[] seed = seeds.computeIfAbsent(
                    peer,
                    lower -> orZeros(
                            () -> dealing.receive(lower, Step.SEEDS, LabelledHash.BYTES),
                            () -> new byte[LabelledHash.BYTES]));
            combiner.send(Step.ECHO, SignerContribution.digestOfSeed(groupId, seed));
        }
        byte[] agreed = combiner.receive(Step.ECHO, dealing.members().size());
        for (int peer : dealing.peers()) {
            if (agreed[dealing.members().indexOf(peer)] == 0) {
                Arrays.fill(requireNonNull(seeds.remove(peer)), (byte) 0);
            }
        }
    }

    /** A peer's malformed message cannot be proven to the combiner, and zeros do no harm in its place. */
    private static <T> T orZeros(Supplier<T> received, Supplier<T> zeros) {
        try {
            return received.get();
        } catch (CheatingException e) {
            return zeros.get();
        }
    }
}
