package io.coseal.signer.cli;

import io.coseal.signer.service.ServiceFolder;
import io.coseal.signer.web.SignerService;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "service", description = "Run the signer service.")
final class ServiceCommand {
    private final Console console;

    ServiceCommand(Console console) {
        this.console = console;
    }

    @Command(description = "Run a service, or one replica of it, in the foreground.")
    void run(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true, description = "The service's folder.")
                    Path folder) {
        Foreground.run(console, folder, () -> SignerService.start(new ServiceFolder(folder)));
    }
}
