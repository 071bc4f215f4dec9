package io.coseal.signer.cli;

import io.coseal.signer.admin.CaClient;
import io.coseal.signer.admin.FolderPublisher;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "publish",
        description = "Write CA certificates and CRLs to a folder, for a web server or a CDN.",
        footer = "%nExample: coseal publish --dir /var/www/pki --every 1m")
final class PublishCommand implements Runnable {
    private final Console console;

    @Option(
            names = "--dir",
            paramLabel = "FOLDER",
            required = true,
            description = "It gets ca/NAME and crl/NAME, in DER.")
    private Path folder;

    @Option(names = "--ca", paramLabel = "NAME", description = "May be repeated. Default: all.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--every",
            paramLabel = "TIME",
            converter = DurationConverter.class,
            description = "Go on until stopped, and outlast faults.")
    private Duration interval = Duration.ZERO;

    PublishCommand(Console console) {
        this.console = console;
    }

    @Override
    public void run() {
        CaClient cas = console.cas();
        while (!interval.isZero()) {
            succeeds("", () -> publishAll(cas));
            Pause.of(interval);
        }
        publishAll(cas);
    }

    /** One CA's trouble does not hold up another's. */
    private void publishAll(CaClient cas) {
        FolderPublisher publisher = new FolderPublisher(cas, folder);
        List<String> wanted = names.isEmpty()
                ? cas.authorities().stream().map(CaApi.Authority::name).toList()
                : names;
        List<String> failed = wanted.stream()
                .filter(ca -> !succeeds(
                        "CA " + ca + ": ", () -> publisher.publish(ca).forEach(file -> console.print(file.toString()))))
                .toList();
        if (!failed.isEmpty()) {
            throw Problem.UNAVAILABLE.because("not all files of " + failed + " are up to date");
        }
    }

    private boolean succeeds(String lead, Runnable work) {
        try {
            work.run();
            return true;
        } catch (CosealException e) {
            console.progress(Text.printable("warning: " + lead + e.getMessage()));
            return false;
        }
    }
}
