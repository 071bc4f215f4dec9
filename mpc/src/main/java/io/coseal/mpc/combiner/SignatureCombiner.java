package io.coseal.mpc.combiner;

import io.coseal.core.Challenge;
import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.NttVector;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.core.Rounding;
import io.coseal.core.WipeScope;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The combiner's side of Kao's Algorithm 3, for one group. */
final class SignatureCombiner {
    static final byte REJECTED = 0;
    static final byte ACCEPTED = 1;
    static final byte WRONG = 2;

    private static final int MU_BYTES = 64;
    private static final int WIDEST = 8;

    private final SignerLinks nodeLinks;
    private final NodeSet signers;
    private final FullPublicKey key;
    private final ParameterSet params;
    private final NttVector tHat;
    private final byte[] groupId;
    private final int zLength;
    private final int length;
    private final int[] weights;
    private final int width;
    private final BlameProtocol blame;
    private final Prg random = Prg.fresh();

    SignatureCombiner(SignerLinks nodeLinks, CombinerTask.Sign task, byte[] groupId) {
        this.nodeLinks = nodeLinks;
        this.groupId = groupId;
        signers = nodeLinks.nodes();
        key = task.publicKey();
        params = key.params();
        tHat = key.t().ntt();
        zLength = params.l() * ParameterSet.N;
        length = zLength + params.k() * ParameterSet.N;
        weights = signers.ids().stream()
                .mapToInt(signer -> Shamir.lagrange(signers, signer, 0))
                .toArray();
        int proposed = nodeLinks.gather(Step.WIDTH, 1).stream()
                .mapToInt(body -> body[0] & 0xff)
                .reduce(1, Math::max);
        width = Integer.highestOneBit(Math.min(WIDEST, proposed));
        blame = new BlameProtocol(nodeLinks, task, groupId);
        nodeLinks.announce(Step.WIDTH, new byte[] {(byte) width});
    }

    /** Uniform on (−γ1, γ1]. */
    static PolyVector nonce(Prg random, ParameterSet params) {
        long[] words = random.words(params.l() * ParameterSet.N);
        int[] y = new int[words.length];
        Arrays.setAll(y, i -> Field.subtract(params.gamma1(), (int) words[i] & (2 * params.gamma1() - 1)));
        Arrays.fill(words, 0);
        return PolyVector.wrap(y);
    }

    /** Ends only by an {@link AbortException}. */
    void serve() {
        try {
            for (long serial = 0; ; serial++) {
                nodeLinks.awaitAny();
                batch(serial);
            }
        } finally {
            random.wipe();
        }
    }

    private void batch(long serial) {
        // Round 1, and line 9.
        List<byte[]> messages = nodeLinks.gather(Step.AGREEMENT, MU_BYTES);
        byte[] mu = messages.get(0);
        SignerLinks.requireSame(messages, mu, "the message");
        List<byte[]> commitments = nodeLinks.gather(Step.NONCE_COMMITMENT, LabelledHash.BYTES);
        LabelledHash seen =
                LabelledHash.of("batch nonce").with(groupId).with(serial).with(mu);
        commitments.forEach(seen::with);
        byte[] nonce = seen.digest();
        nodeLinks.announce(Step.NONCE_COMMITMENT, nonce);

        try (WipeScope scratch = new WipeScope()) {
            // Round 2. The pad is shifted to a y of the combiner's own, which no signer can bias or partly know.
            List<int[]> maskedPads = nodeLinks.gatherResidues(Step.MASKED_PAD, width * zLength, scratch);
            List<PolyVector> ys = Stream.generate(() -> scratch.add(nonce(random, params)))
                    .limit(width)
                    .toList();
            List<PolyVector> ws =
                    ys.stream().map(y -> scratch.add(key.a().times(y))).toList();
            List<Challenge> challenges = ws.stream()
                    .map(w -> Challenge.of(params, mu, w.map(x -> Rounding.highBits(params, x))))
                    .toList();
            challenges.forEach(c -> nodeLinks.announce(Step.CHALLENGES, c.hash()));

            // Round 3.
            List<int[]> responses = nodeLinks.gatherResidues(Step.RESPONSE_SHARES, width * length, scratch);
            List<Product> products = IntStream.range(0, width)
                    .mapToObj(attempt -> scratch.add(product(attempt, maskedPads, responses)))
                    .toList();
            // This comes before any norm check, whose outcome on a wrong response would tell its sender of the key.
            if (!IntStream.range(0, width)
                    .allMatch(attempt -> isRight(products.get(attempt), challenges.get(attempt), scratch))) {
                nodeLinks.announce(Opening.VERDICT, new byte[] {WRONG});
                throw blame.inquire(
                        new BlameProtocol.Transcript(serial, nonce, commitments, maskedPads, challenges, responses));
            }
            Optional<byte[]> signature = Optional.empty();
            for (int i = 0; i < width && signature.isEmpty(); i++) {
                signature = complete(ys.get(i), ws.get(i), challenges.get(i), products.get(i));
            }
            release(mu, signature);
        }
    }

    private record Product(PolyVector cs1, PolyVector cs2) implements Wipeable {
        @Override
        public void wipe() {
            cs1.wipe();
            cs2.wipe();
        }
    }

    /** Lines 16, 29 and 33, with the pad taken off. */
    private Product product(int attempt, List<int[]> maskedPads, List<int[]> responses) {
        int[] cs1 = new int[zLength];
        int[] cs2 = new int[length - zLength];
        for (int signer = 0; signer < weights.length; signer++) {
            int[] pad = maskedPads.get(signer);
            int[] response = responses.get(signer);
            for (int i = 0; i < cs1.length; i++) {
                cs1[i] = Field.subtract(
                        Field.reduce(cs1[i] + (long) weights[signer] * response[attempt * length + i]),
                        pad[attempt * zLength + i]);
            }
            for (int i = 0; i < cs2.length; i++) {
                cs2[i] = Field.add(cs2[i], response[attempt * length + zLength + i]);
            }
        }
        return new Product(PolyVector.wrap(cs1), PolyVector.wrap(cs2));
    }

    /** Any other short pair with this image would solve SIS for A. */
    private boolean isRight(Product product, Challenge c, WipeScope scratch) {
        int[] ct = scratch.add(key.a().times(product.cs1)).plus(product.cs2).coefficients();
        return Arrays.equals(ct, tHat.times(c).coefficients())
                && product.cs1.isBelow(params.beta() + 1)
                && product.cs2.isBelow(params.beta() + 1);
    }

    /** Lines 30 to 42. */
    private Optional<byte[]> complete(PolyVector y, PolyVector w, Challenge c, Product product) {
        PolyVector z = y.plus(product.cs1);
        PolyVector r0 = w.combine(product.cs2, (x, cs2) -> Rounding.lowBits(params, Field.subtract(x, cs2)));
        boolean passed = Boolean.logicalAnd(z.isBelow(params.zBound()), r0.isBelow(params.r0Bound()));
        Optional<byte[]> signature = passed ? key.completeSignature(c, z) : Optional.empty();
        z.wipe();
        r0.wipe();
        return signature;
    }

    void release(byte[] mu, Optional<byte[]> signature) {
        if (signature.filter(made -> !key.verifies(mu, made)).isPresent()) {
            throw new CheatingException("the signature does not verify");
        }
        nodeLinks.announce(Opening.VERDICT, new byte[] {signature.isPresent() ? ACCEPTED : REJECTED});
        signature.ifPresent(made -> nodeLinks.announce(Opening.RESPONSE, made));
    }
}
