package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.ServerProcess;
import java.io.File;
import java.nio.file.Path;

/** What a running server holds, after a full collection. */
record Footprint(long heapKib, long threads, long files) {
    static Footprint of(ServerProcess server) {
        long pid = server.pid().orElseThrow();
        String histogram = Tool.named("jcmd", Path.of(System.getProperty("java.home"), "bin"))
                .run(pid, "GC.class_histogram")
                .ok()
                .strip();
        return new Footprint(
                Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1024,
                new File("/proc/" + pid + "/task").list().length,
                new File("/proc/" + pid + "/fd").list().length);
    }

    /** The slack is for pools that fill and empty. */
    void assertNoMoreThan(Footprint before) {
        System.out.println(before + " became " + this);
        assertThat(heapKib).isLessThan(before.heapKib + 24 * 1024);
        assertThat(threads).isLessThan(before.threads + 16);
        assertThat(files).isLessThan(before.files + 24);
    }
}
