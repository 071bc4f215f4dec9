package io.coseal.signer.cli;

import io.coseal.mpc.node.Combiner;
import io.coseal.mpc.node.Node;
import io.coseal.mpc.node.NodeFolder;
import io.coseal.mpc.node.Provider;
import io.coseal.signer.cluster.FolderLock;
import io.coseal.signer.service.ServiceFolder;
import io.coseal.signer.web.SignerService;
import io.coseal.wire.Seat;
import io.coseal.wire.ServerFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command that runs one kind of server in its folder, until the process is told to stop. */
@Command
final class ServerCommand {

    private final Function<Path, ServerFolder> folderAt;
    private final BiFunction<Path, Seat, AutoCloseable> start;

    private ServerCommand(Function<Path, ServerFolder> folderAt, BiFunction<Path, Seat, AutoCloseable> start) {
        this.folderAt = folderAt;
        this.start = start;
    }

    static List<CommandLine> all() {
        return List.of(
                new ServerCommand(NodeFolder::new, (path, seat) -> new Node(new NodeFolder(path), seat))
                        .as("node", "Run one node."),
                new ServerCommand(NodeFolder::new, (path, seat) -> new Provider(new NodeFolder(path), seat))
                        .as(
                                "provider",
                                "Run the provider of correlated randomness, which threshold and custodian keys need."),
                new ServerCommand(NodeFolder::new, (path, seat) -> new Combiner(new NodeFolder(path), seat))
                        .as("combiner", "Run the combiner, which combiner keys need and trust."),
                new ServerCommand(
                                ServiceFolder::new, (path, seat) -> SignerService.start(new ServiceFolder(path), seat))
                        .as("service", "Run the signer service, or one replica of it."));
    }

    @Command(description = "Run it in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "From 'coseal identity'.")
                    Path path,
            @Mixin Unlocking unlocking) {
        ServerFolder folder = folderAt.apply(path);
        // Not a field, since setting up the log would slow every other command.
        Logger log = LoggerFactory.getLogger(ServerCommand.class);
        Seat seat = Seat.in(folder, unlocking.secretOf(folder).chars());
        FolderLock lock = FolderLock.acquire(path);
        AutoCloseable server = start.apply(path, seat);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try (lock;
                    server) {
                log.info("Stopping");
            } catch (Exception e) {
                log.error("Could not stop cleanly", e);
            }
        }));
        log.info("Running in {}", path);
        new Semaphore(0).acquireUninterruptibly();
    }

    private CommandLine as(String name, String description) {
        CommandLine line = new CommandLine(this).setCommandName(name);
        line.getCommandSpec().usageMessage().description(description);
        return line;
    }
}
