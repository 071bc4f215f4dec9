package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Decompose;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.NormCheck;
import io.coseal.mpc.circuit.Sampling;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Word;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The message-independent part of a batch of attempts: Quorus, Protocol 6. A batch serves one message,
 * once. Each vector holds the attempts end to end.
 */
final class Presignatures implements Batch {
    private final long serial;
    private final int attempts;
    private final Shares y;
    private final Shares w;
    private final Word w1;
    private final NormCheck normCheck;

    private Presignatures(long serial, int attempts, Shares y, Shares w, Word w1, NormCheck normCheck) {
        this.serial = serial;
        this.attempts = attempts;
        this.y = y;
        this.w = w;
        this.w1 = w1;
        this.normCheck = normCheck;
    }

    /**
     * Makes several batches side by side, since the rounds are the same for any number.
     *
     * @param firstSerial the number of batches that the group has made before
     * @param width attempts in a batch
     */
    static List<Presignatures> make(Engine engine, FullPublicKey key, long firstSerial, int batches, int width) {
        Gates gates = new Gates(engine);
        ParameterSet params = key.params();
        int attempts = batches * width;

        // Steps 1 and 2.
        Shares y = Sampling.nonce(gates, params, attempts * params.l() * ParameterSet.N);
        Shares noise = Sampling.small(gates, params, attempts * params.k() * ParameterSet.N);
        Shares ay = Shares.concat(IntStream.range(0, attempts)
                .mapToObj(i -> y.part(i, attempts).multipliedBy(key.a()))
                .toList());
        Shares w = ay.plus(noise);

        // Steps 3 and 4. w1 stays on bits, since it will be opened; w0 is then local.
        Word w1 = Decompose.highBits(gates, params, w);
        NormCheck normCheck = NormCheck.prepare(gates, attempts, SharedKey.shortLength(params));

        List<Presignatures> result = IntStream.range(0, batches)
                .mapToObj(i -> new Presignatures(
                        firstSerial + i,
                        width,
                        y.part(i, batches),
                        w.part(i, batches),
                        w1.part(i, batches),
                        normCheck.part(i, batches)))
                .toList();
        List.of(y, noise, ay, w).forEach(Shares::wipe);
        w1.wipe();
        normCheck.wipe();
        return result;
    }

    int attempts() {
        return attempts;
    }

    @Override
    public void wipe() {
        y.wipe();
        w.wipe();
        w1.wipe();
        normCheck.wipe();
    }

    long serial() {
        return serial;
    }

    Shares y(int attempt) {
        return y.part(attempt, attempts);
    }

    Shares w(int attempt) {
        return w.part(attempt, attempts);
    }

    Word w1() {
        return w1;
    }

    NormCheck normCheck() {
        return normCheck;
    }
}
