package io.coseal.mpc.protocol;

import io.coseal.core.Challenge;
import io.coseal.core.FullPublicKey;
import io.coseal.core.PolyVector;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.BitRearrangement;
import io.coseal.mpc.circuit.GateCounter;
import io.coseal.mpc.circuit.ShareConversions;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.PreprocessingPool;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** FIPS 204's Sign_internal, byte for byte. Of a rejected attempt, one bit is opened: that it was rejected. */
final class StrictSigning implements ModeSigner<StrictBatch> {
    private static final int RND_WORDS = 4;

    private static final Map<BatchShape, Integer> TRIPLE_WORDS = new ConcurrentHashMap<>();

    private final Engine engine;
    private final MessageRounds rounds;
    private final SignatureRelease release;
    private final byte[] groupId;
    private final FullPublicKey publicKey;
    private final StrictAttempts attempts;
    private final Bits k;
    private final Optional<StageEvaluator> garbled;
    private long nextSerial;

    /**
     * @param producer moves K onto bits, before it turns to preprocessing
     * @param groupId binds the key, its epoch and the signing set
     * @param garbled in place of gates on shared bits
     */
    StrictSigning(
            SignatureRelease release,
            Engine producer,
            byte[] groupId,
            SharedKey key,
            Optional<StageEvaluator> garbled) {
        this.garbled = garbled;
        this.release = release;
        engine = release.engine();
        rounds = release.conversation();
        this.groupId = groupId.clone();
        publicKey = key.publicKey();
        attempts = new StrictAttempts(key);
        try (WipeScope scratch = new WipeScope()) {
            k = BitRearrangement.pack(scratch.add(
                    ShareConversions.toBits(new SharedGates(producer), scratch.add(key.k()), SharedKey.K_VALUE_BITS)));
        }
        producer.settle();
    }

    @Override
    public List<StrictBatch> prepare(Engine producer, long firstSerial, int batches, int width) {
        // Triples with MACs are twenty times as large, so they are drawn as they are needed.
        int tripleWords = producer.hasMacs()
                ? 1
                : TRIPLE_WORDS.computeIfAbsent(new BatchShape(publicKey.params(), width), GateCounter::andWords);
        return StrictBatch.make(producer, publicKey.params(), firstSerial, batches, width, tripleWords);
    }

    /** Hedged, rnd is shared too, so no party can choose or learn it. */
    @Override
    public byte[] sign(byte[] mu, boolean deterministic, Supplier<StrictBatch> batches, Runnable beforeRelease) {
        Bits rnd = deterministic ? engine.constant(new long[RND_WORDS]) : engine.randomBits(RND_WORDS);
        return sign(mu, deterministic ? "deterministic" : "hedged", rnd, batches, beforeRelease);
    }

    /** @param variant names where rnd comes from, on which all members must agree */
    byte[] sign(byte[] mu, String variant, Bits rnd, Supplier<StrictBatch> batches, Runnable beforeRelease) {
        Bits secrets = Bits.concat(List.of(k, rnd));
        try {
            for (int made = 0; ; ) {
                StrictBatch batch = batches.get();
                try {
                    LabelledHash message = LabelledHash.of("sign strictly").with(mu);
                    bind(batch, message.with(variant).with(made));
                    SharedGates gates = engine.hasMacs()
                            ? new SharedGates(engine)
                            : new SharedGates(engine, PreprocessingPool.of(batch.triples()));
                    StageEvaluator stages = garbled.orElseGet(
                            () -> StageEvaluator.on(gates, new BatchShape(publicKey.params(), batch.attempts())));
                    Optional<byte[]> signature =
                            release(attempts.run(gates, stages, batch, secrets, mu, made), mu, beforeRelease);
                    if (signature.isPresent()) {
                        return signature.get();
                    }
                    made += batch.attempts();
                } finally {
                    batch.wipe();
                }
            }
        } finally {
            rnd.wipe();
            secrets.wipe();
        }
    }

    @Override
    public void wipe() {
        attempts.wipe();
        garbled.ifPresent(StageEvaluator::wipe);
        k.wipe();
    }

    private void bind(StrictBatch batch, LabelledHash task) {
        if (batch.serial() < nextSerial) {
            throw new IllegalStateException("preprocessing must not be used twice");
        }
        nextSerial = batch.serial() + 1;
        rounds.agree("the message or the preprocessing", task.with(groupId).with(batch.serial()));
    }

    /** The accepted attempt with the lowest counter wins, as it would at one signer. */
    private Optional<byte[]> release(StrictAttempts.Result result, byte[] mu, Runnable beforeRelease) {
        try {
            long[] accepted = engine.open(Opening.VERDICT, result.verdicts());
            if (Arrays.stream(accepted).anyMatch(word -> word >= StrictAttempts.RAN_OUT)) {
                throw new IllegalStateException("SampleInBall ran out of bytes, so this signature cannot be made");
            }

            OptionalInt winner = IntStream.range(0, accepted.length)
                    .filter(i -> accepted[i] == StrictAttempts.PASSED)
                    .findFirst();
            if (winner.isEmpty()) {
                return Optional.empty();
            }
            beforeRelease.run();
            byte[] hash = Packing.bytes(
                    engine.open(Opening.RESPONSE, result.hashes().part(winner.getAsInt(), accepted.length)));
            Challenge c = Challenge.ofHash(publicKey.params(), hash);
            return release.open(
                    result.z().part(winner.getAsInt(), accepted.length),
                    z -> Optional.of(publicKey
                            .completeSignature(c, PolyVector.wrap(z))
                            .filter(signature -> publicKey.verifies(mu, signature))
                            .orElseThrow(() -> new CheatingException("the signature does not verify"))));
        } finally {
            result.wipe();
        }
    }
}
