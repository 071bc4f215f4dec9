package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Decompose;
import io.coseal.mpc.circuit.RejectionCheck;
import io.coseal.mpc.circuit.SecretSampling;
import io.coseal.mpc.circuit.SharedGates;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The message-independent part of a batch of attempts: Quorus, Protocol 6. Each attempt serves one message, once. Each vector holds the attempts end to end.
 *
 * @param serial how many batches the group made before it
 */
record Presignatures(long serial, int attempts, Shares y, SharedInts w1, RejectionCheck check) implements Batch {
    /** Makes several batches side by side, since the rounds are the same for any number. */
    static List<Presignatures> make(Engine engine, FullPublicKey key, long firstSerial, int batches, int width) {
        SharedGates gates = new SharedGates(engine);
        ParameterSet params = key.params();
        int attempts = batches * width;

        // Steps 1 to 4. w1 stays on bits, since it will be opened, and so does w0, since it will be compared.
        Supplier<SharedInts> noise =
                SecretSampling.beginUpToTwiceEta(gates, params, attempts * params.k() * ParameterSet.N);
        SecretSampling.Nonce nonce = SecretSampling.nonce(gates, params, attempts * params.l() * ParameterSet.N);
        SharedInts scaledW = scaledCommitment(gates, key, nonce.y(), noise.get());
        SharedInts w1 = Decompose.highBits(gates, params, scaledW);
        RejectionCheck check = RejectionCheck.prepare(gates, params, attempts, nonce.distance(), scaledW);

        IntFunction<Presignatures> part = i -> new Presignatures(
                firstSerial + i, width, nonce.y().part(i, batches), w1.part(i, batches), check.part(i, batches));
        List<Presignatures> result = IntStream.range(0, batches).mapToObj(part).toList();
        nonce.y().wipe();
        List.of(nonce.distance(), scaledW, w1).forEach(SharedInts::wipe);
        check.wipe();
        return result;
    }

    /** {@link Decompose#scaled} of w = A·y + e_w. It wipes the noise, which must be fresh. */
    static SharedInts scaledCommitment(SharedGates gates, FullPublicKey key, Shares y, SharedInts noise) {
        int attempts = y.count() / (key.params().l() * ParameterSet.N);
        Shares ay = Shares.concat(IntStream.range(0, attempts)
                .mapToObj(i -> y.part(i, attempts).multipliedBy(key.a()))
                .toList());

        SharedInts scaled = Decompose.scaledBits(gates, key.params(), ay, noise);
        ay.wipe();
        noise.wipe();
        return scaled;
    }

    /** A copy of batches whose serials follow each other. The caller wipes those. */
    static Presignatures concat(List<Presignatures> batches) {
        return new Presignatures(
                batches.get(0).serial,
                batches.stream().mapToInt(Presignatures::attempts).sum(),
                Shares.concat(batches.stream().map(Presignatures::y).toList()),
                SharedInts.concat(batches.stream().map(Presignatures::w1).toList()),
                RejectionCheck.concat(batches.stream().map(Presignatures::check).toList()));
    }

    Shares y(int attempt) {
        return y.part(attempt, attempts);
    }

    @Override
    public void wipe() {
        y.wipe();
        w1.wipe();
        check.wipe();
    }
}
