package io.coseal.signer.cli;

import io.coseal.signer.service.ServiceFolder;
import io.coseal.signer.web.SignerService;
import io.coseal.wire.Seat;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "service", description = "Run the signer service.")
final class ServiceCommand {

    @Command(description = "Run a service, or one replica of it, in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "The service's folder.")
                    Path path,
            @Mixin Unlocking unlocking) {
        ServiceFolder folder = new ServiceFolder(path);
        Seat seat = Seat.in(folder, unlocking.secretOf(folder));
        Foreground.run(path, () -> SignerService.start(folder, seat));
    }
}
