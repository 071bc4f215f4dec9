package io.coseal.mpc.protocol;

import io.coseal.core.Challenge;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.PolyVector;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Quorus, Protocol 5: the online phase, for a batch of attempts side by side, in eleven rounds and the engine's checks. */
final class FastSigning implements ModeSigner<Presignatures> {
    private final Engine engine;
    private final MessageRounds rounds;
    private final SignatureRelease release;
    private final byte[] groupId;
    private final FullPublicKey publicKey;
    private final ParameterSet params;
    private final Shares sHat;
    private final int zLength;

    private long nextSerial;

    /** @param groupId binds the key, its epoch and the signing set */
    FastSigning(SignatureRelease release, byte[] groupId, SharedKey key) {
        this.release = release;
        engine = release.engine();
        rounds = release.conversation();
        this.groupId = groupId.clone();
        publicKey = key.publicKey();
        params = key.params();
        Shares s = key.s();
        sHat = s.ntt();
        s.wipe();
        zLength = params.l() * ParameterSet.N;
    }

    @Override
    public List<Presignatures> prepare(Engine producer, long firstSerial, int batches, int width) {
        return Presignatures.make(producer, publicKey, firstSerial, batches, width);
    }

    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Supplier<Presignatures> batches, Runnable beforeRelease) {
        if (deterministic) {
            throw new IllegalArgumentException("a presignature is random");
        }
        Optional<byte[]> signature = Optional.empty();
        while (signature.isEmpty()) {
            signature = attempt(mu, batches.get(), beforeRelease);
        }
        return signature.get();
    }

    /**
     * Spends the batch, whatever happens.
     *
     * @param beforeRelease runs before this party sends its share of a z, and may throw to prevent that
     * @return the signature, or nothing if every attempt was rejected
     */
    Optional<byte[]> attempt(byte[] mu, Presignatures batch, Runnable beforeRelease) {
        if (batch.serial() < nextSerial) {
            throw new IllegalStateException("presignatures must not be used twice");
        }
        nextSerial = batch.serial() + 1;
        List<Shares> products = new ArrayList<>();
        try {
            // Step 1. From here on the batch belongs to this message, at every honest member.
            rounds.agree(
                    "the message or the presignatures",
                    LabelledHash.of("sign").with(groupId).with(batch.serial()).with(mu));

            // Steps 2 and 3.
            int[] commitments = new SharedGates(engine).open(Opening.COMMITMENT, batch.w1());
            int length = params.k() * ParameterSet.N;
            List<Challenge> challenges = new ArrayList<>();
            for (int i = 0; i < batch.attempts(); i++) {
                int[] w1 = Arrays.copyOfRange(commitments, i * length, (i + 1) * length);
                challenges.add(Challenge.of(params, mu, PolyVector.wrap(w1)));
                products.add(sHat.times(challenges.get(i)));
            }

            // Step 4: one bit for both norm checks together.
            Bits passed = batch.check().passes(engine, Shares.concat(products));
            long[] accepted = engine.open(Opening.VERDICT, passed);

            // Steps 5 to 8. A later z is opened only if an earlier one's hint fails.
            Optional<byte[]> signature = Optional.empty();
            for (int i = 0; i < accepted.length && signature.isEmpty(); i++) {
                if (accepted[i] == 1) {
                    beforeRelease.run();
                    Challenge c = challenges.get(i);
                    signature = release.open(
                            batch.y(i).plus(products.get(i).slice(0, zLength)),
                            z -> publicKey
                                    .completeSignature(c, PolyVector.wrap(z))
                                    .map(made -> verified(mu, made)));
                }
            }

            return signature;
        } finally {
            products.forEach(Shares::wipe);
            batch.wipe();
        }
    }

    @Override
    public void wipe() {
        sHat.wipe();
    }

    private byte[] verified(byte[] mu, byte[] signature) {
        if (!publicKey.verifies(mu, signature)) {
            throw new CheatingException("the signature does not verify");
        }
        return signature;
    }
}
