package io.coseal.system;

import io.coseal.signer.cluster.Daemon;
import io.coseal.signer.cluster.Home;

/** What runs a home's nodes and service: local processes, or containers under -Pcontainers. A part is a node's id. */
interface Cluster {
    int SERVICE = 0;

    static Cluster of(Home home) {
        return Boolean.getBoolean("coseal.containers") ? new Containers(home) : new Processes(home);
    }

    /** Starts what is not running, and waits for it. */
    void up();

    void down();

    void kill(int part);

    void pause(int part);

    void resume(int part);

    static Daemon daemon(Home home, int part) {
        return part == SERVICE ? Daemon.service(home.service()) : Daemon.node(part, home.node(part));
    }
}
