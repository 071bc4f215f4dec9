package io.coseal.mpc.bench;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.link.Run;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.stream.Collectors;

/** All parties of a freshly generated key, ready to sign. */
public abstract class InProcessSigner implements AutoCloseable {
    /** Running totals. Bytes and signing time are means over the parties. */
    record Counters(
            long attemptsMade,
            long attemptsSpent,
            long batches,
            long onlineRounds,
            double onlineBytes,
            double offlineBytes,
            long providerBytes,
            double onlineNanos) {}

    final PartyThreads parties;

    private final FullPublicKey publicKey;

    InProcessSigner(PartyThreads parties, FullPublicKey publicKey) {
        this.parties = parties;
        this.publicKey = publicKey;
    }

    public static InProcessSigner of(BenchSetting setting) {
        InProcessKey key = InProcessKey.generate(setting);
        return setting.committee().trust().isOffline()
                ? new InProcessSittings(setting, key)
                : new InProcessGroup(setting, key);
    }

    public FullPublicKey publicKey() {
        return publicKey;
    }

    public abstract byte[] sign(byte[] message);

    abstract Counters counters();

    /** Returns once all that can be done ahead has been. */
    void awaitPreprocessing() {}

    @Override
    public void close() {
        parties.close();
    }

    Counters counters(long attemptsMade, long attemptsSpent, int width) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long rounds = parties.runs().stream()
                .mapToLong(run -> run.lane(Run.SIGNING).rounds())
                .max()
                .orElseThrow();
        double cpuNanos = parties.run(i -> threads.getCurrentThreadCpuTime()).stream()
                .collect(Collectors.averagingLong(nanos -> nanos));
        double online = meanBytes(Run.SIGNING);
        double offline = meanBytes(Run.PREPROCESSING);
        return new Counters(
                attemptsMade,
                attemptsSpent,
                attemptsSpent / width,
                rounds,
                online,
                offline,
                parties.providerBytes(),
                cpuNanos);
    }

    private double meanBytes(int lane) {
        return parties.runs().stream()
                .collect(Collectors.averagingLong(run -> run.lane(lane).bytesSent()));
    }
}
