package io.coseal.system;

import static java.util.stream.Collectors.joining;

import io.coseal.signer.cluster.HomeFolder;
import java.util.stream.LongStream;

record Processes(HomeFolder home) implements Cluster {
    @Override
    public void up() {
        new Operator(home).run("cluster up").ok();
    }

    @Override
    public void down() {
        new Operator(home).run("cluster down").ok();
    }

    @Override
    public void kill(int part) {
        Cluster.daemon(home, part).kill();
    }

    @Override
    public void pause(int part) {
        signal("STOP", pidOf(part));
    }

    @Override
    public void resume(int part) {
        signal("CONT", pidOf(part));
    }

    static void signal(String name, long... pids) {
        // One of several may have ended meanwhile.
        Tool.named("sh")
                .run(
                        "-c",
                        "kill -" + name + " "
                                + LongStream.of(pids).mapToObj(String::valueOf).collect(joining(" "))
                                + (pids.length > 1 ? " || true" : ""))
                .ok();
    }

    private long pidOf(int part) {
        return Cluster.daemon(home, part).pid().orElseThrow();
    }
}
