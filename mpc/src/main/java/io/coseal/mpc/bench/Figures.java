package io.coseal.mpc.bench;

/**
 * What a signature costs.
 *
 * @param attemptsPerSignature counts all that ran side by side, needed or not
 * @param cpuMsPerSignature of the whole process: all parties, preprocessing and garbage collection
 * @param onlineRounds for one batch of attempts
 * @param onlineBytes sent by one party for one attempt, as are {@code offlineBytes}
 * @param baselineCpuMs one signature by Bouncy Castle, in the same run
 */
public record Figures(
        long signatures,
        double attemptsPerSignature,
        double cpuMsPerSignature,
        double onlineCpuMsPerParty,
        double onlineRounds,
        long onlineBytes,
        long offlineBytes,
        long providerBytes,
        double baselineCpuMs) {}
