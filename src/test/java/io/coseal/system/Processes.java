package io.coseal.system;

import io.coseal.signer.cluster.HomeFolder;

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
        signal("STOP", part);
    }

    @Override
    public void resume(int part) {
        signal("CONT", part);
    }

    private void signal(String name, int part) {
        Tool.named("sh")
                .run(
                        "-c",
                        "kill -" + name + " " + Cluster.daemon(home, part).pid().orElseThrow())
                .ok();
    }
}
