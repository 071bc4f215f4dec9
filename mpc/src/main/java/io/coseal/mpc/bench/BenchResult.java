package io.coseal.mpc.bench;

/**
 * What a signature costs.
 *
 * @param attemptsPerSignature counts all that ran side by side, needed or not
 * @param cpuMsPerSignature of the whole process: all parties, preprocessing and garbage collection
 * @param onlineRounds for one batch of attempts
 * @param onlineBytes sent by one party for one attempt, as are {@code offlineBytes}
 * @param baselineCpuMs one signature by Bouncy Castle, in the same run
 * @param cpuMsPerAttempt the same CPU time for each attempt that was prepared, which varies less in a short run
 * @param msPerBatch by the clock. With a delay, each signature starts with a full pool.
 * @param width attempts in a batch
 */
public record BenchResult(
        long signatures,
        double attemptsPerSignature,
        double cpuMsPerSignature,
        double onlineCpuMsPerParty,
        double onlineRounds,
        long onlineBytes,
        long offlineBytes,
        long providerBytes,
        double baselineCpuMs,
        double cpuMsPerAttempt,
        double msPerBatch,
        int width) {
    public double timesBaseline() {
        return cpuMsPerSignature / baselineCpuMs;
    }
}
