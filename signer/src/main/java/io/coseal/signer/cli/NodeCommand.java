package io.coseal.signer.cli;

import io.coseal.mpc.node.Node;
import io.coseal.mpc.node.NodeFolder;
import io.coseal.wire.Seat;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "node", description = "Run one node.")
final class NodeCommand {

    @Command(description = "Run a node in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "The node's folder.")
                    Path path,
            @Mixin Unlocking unlocking) {
        NodeFolder folder = new NodeFolder(path);
        Seat seat = Seat.in(folder, unlocking.secretOf(folder));
        Foreground.run(path, () -> new Node(folder, seat));
    }
}
