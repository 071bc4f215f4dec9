package io.coseal.system;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.ServerProcess;

/** What runs a home's nodes and service: local processes, or containers under -Pcontainers. A part is a node's id. */
interface Cluster {
    int SERVICE = 0;

    static Cluster of(HomeFolder home) {
        return Boolean.getBoolean("coseal.containers") ? new Containers(home) : new Processes(home);
    }

    /** Starts what is not running, and waits for it. */
    void up();

    void down();

    void kill(int part);

    void pause(int part);

    void resume(int part);

    static ServerProcess daemon(HomeFolder home, int part) {
        return part == SERVICE ? ServerProcess.service(home.service()) : ServerProcess.node(part, home.node(part));
    }
}
