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

    public static BenchResult run(BenchSetting setting, Duration warmUp, Duration time) {
        Consumer<byte[]> ordinary = new BaselineSigner(setting.params())::sign;
        repeat(BASELINE_TIME.multipliedBy(2), ordinary);
        if (setting.isDelayed()) {
            try (InProcessSigner nearby = InProcessSigner.of(setting.withoutDelay())) {
                repeat(warmUp, nearby::sign);
            }
        }
        try (InProcessSigner signer = InProcessSigner.of(setting)) {
            if (!setting.isDelayed() && !warmUp.isZero()) {
                repeat(warmUp, signer::sign);
            }
            // The pools are full at both ends, so each attempt that is spent is paid for. The baseline is taken
            // at both ends too, while the parties are idle, and the lower figure counts.
            signer.awaitPreprocessing();
            double baseline = cpuMs(ordinary);
            InProcessSigner.Counters before = signer.counters();
            long cpuBefore = processCpuNanos();
            AtomicLong signingNanos = new AtomicLong();
            Consumer<byte[]> timed = message -> {
                if (setting.isDelayed()) {
                    signer.awaitPreprocessing();
                }
                long start = System.nanoTime();
                signer.sign(message);
                signingNanos.addAndGet(System.nanoTime() - start);
            };
            long signatures = 0;
            do {
                signatures += repeat(signatures == 0 ? time : Duration.ZERO, timed);
                signer.awaitPreprocessing();
            } while (signer.counters().attemptsMade() == before.attemptsMade());
            long cpu = processCpuNanos() - cpuBefore;
            InProcessSigner.Counters after = signer.counters();
            baseline = Math.min(baseline, cpuMs(ordinary));

            double spent = after.attemptsSpent() - before.attemptsSpent();
            double batches = after.batches() - before.batches();
            double made = after.attemptsMade() - before.attemptsMade();
            return new BenchResult(
                    signatures,
                    rounded(spent / signatures),
                    rounded(cpu / NANOS_PER_MILLI / signatures),
                    rounded((after.onlineNanos() - before.onlineNanos()) / NANOS_PER_MILLI / signatures),
                    rounded((after.onlineRounds() - before.onlineRounds()) / batches),
                    Math.round((after.onlineBytes() - before.onlineBytes()) / spent),
                    Math.round((after.offlineBytes() - before.offlineBytes()) / made),
                    Math.round((after.providerBytes() - before.providerBytes()) / made),
                    rounded(baseline),
                    rounded(cpu / NANOS_PER_MILLI / made),
                    rounded(signingNanos.get() / NANOS_PER_MILLI / batches),
                    (int) (spent / batches));
        }
    }

    /** Of one signature by Bouncy Castle, after a warm-up. */
    public static double baselineCpuMs(ParameterSet params) {
        Consumer<byte[]> ordinary = new BaselineSigner(params)::sign;
        repeat(BASELINE_TIME, ordinary);
        return cpuMs(ordinary);
    }

    private static double cpuMs(Consumer<byte[]> signer) {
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
