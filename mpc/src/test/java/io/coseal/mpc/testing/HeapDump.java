package io.coseal.mpc.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** All that a program ever left in its heap: it runs in a JVM of its own, whose collector frees nothing. */
public record HeapDump(Path file) {
    private static final String FILE = "heap.hprof";
    private static final int FILTER_BITS = 20;

    /** The program's main method gets the folder, and ends by calling {@link #write}. */
    public static HeapDump after(Class<?> program, Path folder) throws IOException, InterruptedException {
        Path log = folder.resolve("program.log");
        Process process = new ProcessBuilder(List.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:+UseEpsilonGC",
                        "-XX:TieredStopAtLevel=1", // The other compiler could do without some of the copies.
                        "-Xmx1500m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        program.getName(),
                        folder.toString()))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        assertThat(process.waitFor()).as(Files.readString(log)).isZero();
        return new HeapDump(folder.resolve(FILE));
    }

    /** With the garbage. */
    public static void write(Path folder) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpHeap(folder.resolve(FILE).toString(), false);
    }

    /** How often each was found, if at all. Each has eight bytes or more. Numbers in a dump are big-endian. */
    public Map<String, Integer> copiesOf(Map<String, byte[]> sought) throws IOException {
        BitSet starts = new BitSet(1 << FILTER_BITS);
        sought.values().forEach(bytes -> starts.set(hash(ByteBuffer.wrap(bytes).getLong())));
        Map<String, Integer> found = new TreeMap<>();
        try (FileChannel channel = FileChannel.open(file)) {
            ByteBuffer heap = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            for (int at = 0; at <= heap.limit() - Long.BYTES; at++) {
                if (starts.get(hash(heap.getLong(at)))) {
                    count(heap, at, sought, found);
                }
            }
        }
        return found;
    }

    private static void count(ByteBuffer heap, int at, Map<String, byte[]> sought, Map<String, Integer> found) {
        sought.forEach((name, bytes) -> {
            if (bytes.length <= heap.limit() - at
                    && heap.slice(at, bytes.length).equals(ByteBuffer.wrap(bytes))) {
                found.merge(name, 1, Integer::sum);
            }
        });
    }

    private static int hash(long start) {
        return (int) (start * 0x9e3779b97f4a7c15L >>> Long.SIZE - FILTER_BITS);
    }
}
