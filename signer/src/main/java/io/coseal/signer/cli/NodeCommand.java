package io.coseal.signer.cli;

import io.coseal.mpc.node.Node;
import io.coseal.mpc.node.NodeFolder;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "node", description = "Run one node.")
final class NodeCommand {
    private final Console console;

    NodeCommand(Console console) {
        this.console = console;
    }

    @Command(description = "Run a node in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "The node's folder.")
                    Path folder) {
        Foreground.run(console, folder, () -> new Node(new NodeFolder(folder)));
    }
}
