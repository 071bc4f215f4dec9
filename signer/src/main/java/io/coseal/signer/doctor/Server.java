package io.coseal.signer.doctor;

import java.nio.file.Path;

/**
 * A server, and the commands that an operator runs for it.
 *
 * @param role the command that runs it
 * @param path of its folder, on its own host
 */
record Server(String name, String role, String host, Path path, Supervisor supervisor) {
    private static final String COMPOSE = "docker compose -f docker/compose.yaml ";

    /** What starts it. */
    enum Supervisor {
        CLUSTER_COMMAND,
        COMPOSE,
        SYSTEMD
    }

    static Server remote(String name, String role, String host) {
        return new Server(name, role, host, Path.of("/var/lib/coseal-" + role), Supervisor.SYSTEMD);
    }

    /** For a file, and as the Compose file has it. */
    String shortName() {
        return role.equals("node") ? name.replace(' ', '-') : role;
    }

    String start() {
        return switch (supervisor) {
            case CLUSTER_COMMAND -> "coseal cluster up";
            case COMPOSE -> COMPOSE + "up --wait " + shortName();
            case SYSTEMD -> there("systemctl start coseal@" + role);
        };
    }

    String restart() {
        return switch (supervisor) {
            case CLUSTER_COMMAND -> "coseal cluster down && coseal cluster up";
            case COMPOSE -> COMPOSE + "up --build --wait";
            case SYSTEMD -> there("systemctl restart coseal@" + role);
        };
    }

    String readLog() {
        return switch (supervisor) {
            case CLUSTER_COMMAND -> "tail " + path.resolve(role + ".log");
            case COMPOSE -> COMPOSE + "logs " + shortName();
            case SYSTEMD -> there("journalctl -u coseal@" + role);
        };
    }

    String there(String command) {
        return supervisor == Supervisor.SYSTEMD ? "on " + host + ": " + command : command;
    }
}
