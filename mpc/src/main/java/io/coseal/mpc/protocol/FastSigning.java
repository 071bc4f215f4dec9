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
import io.coseal.mpc.link.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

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
        return signAdmitted(List.of(new SigningTask(mu, deterministic, beforeRelease)), batches)
                .get(0);
    }

    /** One member's refusal must not end the run, since an early end counts as a cheater's guess. */
    @Override
    public List<Optional<byte[]>> signAll(List<Optional<SigningTask>> tasks, Supplier<Presignatures> batches) {
        byte[] own = new byte[SigningTask.MOST_TOGETHER];
        IntStream.range(0, tasks.size())
                .forEach(i -> own[i] = (byte) (tasks.get(i).isPresent() ? 1 : 0));
        List<byte[]> admitted = rounds.atFirstStep("the requests", () -> rounds.exchange(Step.ADMITTED, own));
        List<Optional<SigningTask>> common = IntStream.range(0, tasks.size())
                .mapToObj(i -> tasks.get(i).filter(task -> admitted.stream().allMatch(flags -> flags[i] == 1)))
                .toList();
        Iterator<byte[]> signatures = signAdmitted(
                        common.stream().flatMap(Optional::stream).toList(), batches)
                .iterator();
        return common.stream().map(task -> task.map(any -> signatures.next())).toList();
    }

    /**
     * Spends the batch, whatever happens. Attempt i is for message i mod their number, and for no other.
     *
     * @return each message's signature, or nothing if all of its attempts were rejected
     */
    List<Optional<byte[]>> attempt(List<SigningTask> tasks, Presignatures batch) {
        List<Shares> products = new ArrayList<>();
        try {
            // Step 1. From here on each presignature belongs to its message, at every honest member.
            LabelledHash binding = LabelledHash.of("sign")
                    .with(groupId)
                    .with(batch.serial())
                    .with(batch.attempts())
                    .with(tasks.size());
            tasks.forEach(task -> binding.with(task.mu()));
            rounds.agree("the message or the presignatures", binding);

            // Steps 2 and 3.
            int[] commitments = new SharedGates(engine).open(Opening.COMMITMENT, batch.w1());
            int length = params.k() * ParameterSet.N;
            List<Challenge> challenges = new ArrayList<>();
            for (int i = 0; i < batch.attempts(); i++) {
                int[] w1 = Arrays.copyOfRange(commitments, i * length, (i + 1) * length);
                challenges.add(Challenge.of(params, tasks.get(i % tasks.size()).mu(), PolyVector.wrap(w1)));
                products.add(sHat.times(challenges.get(i)));
            }

            // Step 4: one bit for both norm checks together.
            Bits passed = batch.check().passes(engine, Shares.concat(products));
            long[] accepted = engine.open(Opening.VERDICT, passed);

            // Steps 5 to 8. A message's later z is opened only if an earlier one's hint fails.
            List<Optional<byte[]>> signatures = new ArrayList<>(Collections.nCopies(tasks.size(), Optional.empty()));
            for (int i = 0; i < accepted.length; i++) {
                int own = i % tasks.size();
                if (accepted[i] == 1 && signatures.get(own).isEmpty()) {
                    tasks.get(own).beforeRelease().run();
                    Shares z = batch.y(i).plus(products.get(i).slice(0, zLength));
                    signatures.set(own, release(tasks.get(own).mu(), challenges.get(i), z));
                }
            }
            return signatures;
        } finally {
            products.forEach(Shares::wipe);
            batch.wipe();
        }
    }

    @Override
    public void wipe() {
        sHat.wipe();
    }

    private List<byte[]> signAdmitted(List<SigningTask> tasks, Supplier<Presignatures> batches) {
        if (tasks.stream().anyMatch(SigningTask::deterministic)) {
            throw new IllegalArgumentException("a presignature is random");
        }
        SortedMap<Integer, byte[]> signed = new TreeMap<>();
        while (signed.size() < tasks.size()) {
            List<Integer> waiting = IntStream.range(0, tasks.size())
                    .filter(i -> !signed.containsKey(i))
                    .boxed()
                    .toList();
            List<Optional<byte[]>> made =
                    attempt(waiting.stream().map(tasks::get).toList(), take(waiting.size(), batches));
            for (int i = 0; i < made.size(); i++) {
                int task = waiting.get(i);
                made.get(i).ifPresent(signature -> signed.put(task, signature));
            }
        }
        return List.copyOf(signed.values());
    }

    /** As one batch, as few as give each message an attempt. */
    private Presignatures take(int messages, Supplier<Presignatures> batches) {
        List<Presignatures> taken = new ArrayList<>();
        try {
            for (int attempts = 0; attempts < messages; ) {
                Presignatures batch = batches.get();
                taken.add(batch);
                if (batch.serial() < nextSerial) {
                    throw new IllegalStateException("presignatures must not be used twice");
                }
                nextSerial = batch.serial() + 1;
                attempts += batch.attempts();
            }
            return taken.size() == 1 ? taken.remove(0) : Presignatures.concat(taken);
        } finally {
            taken.forEach(Presignatures::wipe);
        }
    }

    private Optional<byte[]> release(byte[] mu, Challenge c, Shares z) {
        return release.open(
                z,
                opened ->
                        publicKey.completeSignature(c, PolyVector.wrap(opened)).map(made -> verified(mu, made)));
    }

    private byte[] verified(byte[] mu, byte[] signature) {
        if (!publicKey.verifies(mu, signature)) {
            throw new CheatingException("the signature does not verify");
        }
        return signature;
    }
}
