package io.coseal.mpc.combiner;

import static java.util.Objects.requireNonNull;

import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.NttVector;
import io.coseal.core.PolyVector;
import io.coseal.core.WipeScope;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.KeyShare;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What an honest signer sends for one batch (Kao, Algorithm 3). In {@link BlameProtocol} the combiner works it out again. */
final class SignerContribution implements Wipeable {
    private final KeyShare share;
    private final int[] pad;
    private final int weight;
    private final ZeroSharing masks;

    /**
     * @param pad this signer's share of each attempt's pad, end to end
     * @param seeds by peer, for the pairs that agree on theirs
     * @param nonce fresh for the batch
     */
    SignerContribution(int self, NodeSet signers, KeyShare share, int[] pad, Map<Integer, byte[]> seeds, byte[] nonce) {
        this.share = share;
        this.pad = pad;
        weight = Shamir.lagrange(signers, self, 0);
        masks = new ZeroSharing(
                self,
                new NodeSet(List.copyOf(seeds.keySet())),
                peer -> LabelledHash.of("pair mask")
                        .with(requireNonNull(seeds.get(peer)))
                        .with(nonce));
    }

    /** Line 5. */
    static byte[] commitment(byte[] groupId, int author, long serial, int[] pad) {
        try (WipeScope scratch = new WipeScope()) {
            return LabelledHash.of("pad commitment")
                    .with(groupId)
                    .with(author)
                    .with(serial)
                    .with(scratch.add(Packing.bytes(pad)))
                    .digest();
        }
    }

    static byte[] digestOfSeed(byte[] groupId, byte[] seed) {
        return LabelledHash.of("pair seed").with(groupId).with(seed).digest();
    }

    /** Line 13, on the pad itself, as the combiner must find that to shift it. Call this first. */
    int[] maskedPad() {
        int[] masked = masks.residues(pad.length);
        Residues.addInto(masked, weight, pad);
        return masked;
    }

    /** Lines 25 and 26, for each attempt: z_i, and then the masked share of c·s2. */
    int[] responses(List<Challenge> challenges) {
        PolyVector s = share.s();
        NttVector sHat = s.ntt();
        int length = s.coefficients().length;
        int zLength = pad.length / challenges.size();
        int[] responses = new int[challenges.size() * length];
        for (int attempt = 0; attempt < challenges.size(); attempt++) {
            int[] cs = sHat.times(challenges.get(attempt)).coefficients();
            int[] mask = masks.residues(length - zLength);
            for (int i = 0; i < length; i++) {
                responses[attempt * length + i] = i < zLength
                        ? Field.add(pad[attempt * zLength + i], cs[i])
                        : Field.add(Field.multiply(weight, cs[i]), mask[i - zLength]);
            }
            Arrays.fill(cs, 0);
            Arrays.fill(mask, 0);
        }
        s.wipe();
        sHat.wipe();
        return responses;
    }

    @Override
    public void wipe() {
        masks.wipe();
    }
}
