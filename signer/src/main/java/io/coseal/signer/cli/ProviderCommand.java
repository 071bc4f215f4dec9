package io.coseal.signer.cli;

import io.coseal.mpc.node.NodeFolder;
import io.coseal.mpc.node.Provider;
import io.coseal.wire.Seat;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "provider", description = "Run the provider of correlated randomness, which threshold keys need.")
final class ProviderCommand {
    @Command(description = "Run the provider in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "The provider's folder.")
                    Path path,
            @Mixin Unlocking unlocking) {
        NodeFolder folder = new NodeFolder(path);
        Seat seat = Seat.in(folder, unlocking.secretOf(folder));
        Foreground.run(path, () -> new Provider(folder, seat));
    }
}
