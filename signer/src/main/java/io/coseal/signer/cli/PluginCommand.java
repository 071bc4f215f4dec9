package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.jca.PluginSettings;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "plugin", description = "Connect EJBCA or another Java CA.")
record PluginCommand(Console console) {
    private static final int SHORTEST_PIN = 16;

    @Command(
            description = "Write the plugin's properties file, and print the PIN that opens it.",
            footer = "%nExample: coseal plugin export --out coseal.properties --alias signKey")
    void export(
            @Option(names = "--out", paramLabel = "FILE", required = true) Path out,
            @Option(
                            names = "--identity",
                            paramLabel = "FILE",
                            description = "A requester's. Default: from 'cluster init'.")
                    Optional<Path> identity,
            @Option(
                            names = "--alias",
                            paramLabel = "KEY",
                            defaultValue = "signKey",
                            description = "The key for EJBCA's CA. Default: signKey.")
                    String alias,
            @Option(names = "--pin-file", paramLabel = "FILE", description = "Your own PIN: 16 characters or more.")
                    Optional<Path> pinFile) {
        HomeFolder home = console.home();
        Roster roster = home.roster();
        Identity requester = Identity.read(identity.orElse(home.requesterFile()));
        if (!roster.requesters().contains(requester.publicPart())) {
            throw Problem.REFUSED.because(requester.name()
                    + " is not a requester in the roster. The plugin must not hold an administrator's key.");
        }
        // EJBCA logs a token's properties, so the PIN has to stand up to guessing offline.
        try (Passphrase pin = pinFile.map(Passphrase::read)
                .orElseGet(() -> Passphrase.random(16))
                .requireLength("a PIN", SHORTEST_PIN)) {
            String aliases = Stream.of("certSignKey", "crlSignKey", "defaultKey", "testKey")
                    .map(use -> use + "=" + Text.requireName("a key", alias) + "\n")
                    .collect(joining("", "# The key of EJBCA's CA.\n", ""));
            PluginSettings settings = PluginSettings.of(home.settings().service(), roster, requester, pin.chars());
            DurableFiles.writeBytes(out, (aliases + settings.toFile()).getBytes(UTF_8));
            console.progress("Wrote " + out + " for requester " + requester.name()
                    + (pinFile.isEmpty() ? ". Its PIN is shown only now:" : "."));
            if (pinFile.isEmpty()) {
                console.out().println(pin.chars());
            }
        }
    }
}
