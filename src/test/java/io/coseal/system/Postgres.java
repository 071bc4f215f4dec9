package io.coseal.system;

import io.coseal.signer.cluster.LocalSetup;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server on loopback. */
record Postgres(Path folder, int port) implements AutoCloseable {
    static Postgres start() throws IOException {
        Tool initdb = tool("initdb");
        Postgres server = new Postgres(
                Files.createTempDirectory("coseal-postgres-"),
                LocalSetup.freePorts(1).get(0));
        if (isRoot()) {
            Files.setOwner(
                    server.folder,
                    FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
        }
        initdb.run("-U coseal -A trust -E UTF8 --no-locale --no-sync -D", server.folder)
                .ok();
        tool("pg_ctl")
                .run(
                        "start -w -D",
                        server.folder,
                        "-l",
                        server.folder.resolve("log"),
                        "-o",
                        "-h 127.0.0.1 -k '' -p " + server.port)
                .ok();
        return server;
    }

    String url() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=coseal";
    }

    @Override
    public void close() throws IOException {
        tool("pg_ctl").run("stop -m immediate -D", folder).ok();
        org.springframework.util.FileSystemUtils.deleteRecursively(folder);
    }

    /** PostgreSQL refuses to run as root. */
    private static Tool tool(String name) {
        Path[] debian = Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> version.toPath().resolve("bin"))
                .toArray(Path[]::new);
        Tool tool = Tool.named(name, debian);
        return isRoot()
                ? new Tool(List.of(
                        Tool.named("runuser", Path.of("/usr/sbin")).command().get(0),
                        "-u",
                        "nobody",
                        "--",
                        tool.command().get(0)))
                : tool;
    }

    private static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }
}
