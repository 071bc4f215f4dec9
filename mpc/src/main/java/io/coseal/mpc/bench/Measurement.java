package io.coseal.mpc.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.ParameterSet;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Signs without pause, first to warm the JIT up and then for the figures. */
public final class Measurement {
    private static final double NANOS_PER_MILLI = 1e6;
    private static final Duration BASELINE_TIME = Duration.ofSeconds(1);

    private Measurement() {}

    public static Figures run(Setting setting, Duration warmUp, Duration time) {
        double baseline = baselineCpuMs(setting.params());
        try (InProcessSigner signer = InProcessSigner.of(setting)) {
            repeat(warmUp, signer::sign);
            InProcessSigner.Counters before = signer.counters();
            long cpuBefore = processCpuNanos();
            AtomicLong signingNanos = new AtomicLong();
            long signatures = repeat(time, message -> {
                if (!setting.tuning().roundTrip().isZero()) {
                    signer.awaitPreprocessing();
                }
                long start = System.nanoTime();
                signer.sign(message);
                signingNanos.addAndGet(System.nanoTime() - start);
            });
            long cpu = processCpuNanos() - cpuBefore;
            InProcessSigner.Counters after = signer.counters();

            double spent = after.attemptsSpent() - before.attemptsSpent();
            double batches = after.batches() - before.batches();
            double made = Math.max(1, after.attemptsMade() - before.attemptsMade());
            return new Figures(
                    signatures,
                    rounded(spent / signatures),
                    rounded(cpu / NANOS_PER_MILLI / signatures),
                    rounded((after.onlineNanos() - before.onlineNanos()) / NANOS_PER_MILLI / signatures),
                    rounded((after.onlineRounds() - before.onlineRounds()) / batches),
                    Math.round((after.onlineBytes() - before.onlineBytes()) / spent),
                    Math.round((after.offlineBytes() - before.offlineBytes()) / made),
                    Math.round((after.providerBytes() - before.providerBytes()) / made),
                    rounded(baseline),
                    rounded(signingNanos.get() / NANOS_PER_MILLI / batches),
                    (int) (spent / batches));
        }
    }

    private static double baselineCpuMs(ParameterSet params) {
        Consumer<byte[]> signer = new Baseline(params)::sign;
        repeat(BASELINE_TIME.multipliedBy(2), signer);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadCpuTime();
        long signatures = repeat(BASELINE_TIME, signer);
        return (threads.getCurrentThreadCpuTime() - before) / NANOS_PER_MILLI / signatures;
    }

    private static long repeat(Duration time, Consumer<byte[]> signer) {
        long start = System.nanoTime();
        long count = 0;
        do {
            signer.accept(("message " + count++).getBytes(UTF_8));
        } while (System.nanoTime() - start < time.toNanos());
        return count;
    }

    private static long processCpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static double rounded(double value) {
        return Math.round(value * 1000) / 1000.0;
    }
}
