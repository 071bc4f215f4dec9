package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.coseal.jca.PluginSettings;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.ServiceAddress;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plugin", description = "Connect EJBCA or another Java CA.")
record PluginCommand(Console console) {
    @Command(
            description = "Write the plugin's properties file, and print the PIN that opens it.",
            footer = "%nExample: coseal plugin export --out coseal.properties --alias signKey")
    void export(
            @Option(names = "--out", paramLabel = "FILE", required = true) Path out,
            @Option(
                            names = "--alias",
                            paramLabel = "KEY",
                            defaultValue = "signKey",
                            description = "The key for EJBCA's CA. Default: signKey.")
                    String alias,
            @Option(names = "--with-roster", description = "Write the long form, which the first release's jar needs.")
                    boolean withRoster,
            @Mixin RequesterOptions options) {
        HomeFolder home = console.home();
        Identity requester = options.requester(home);
        try (Passphrase pin = options.pin()) {
            String aliases = Stream.of("certSignKey", "crlSignKey", "defaultKey", "testKey")
                    .map(use -> use + "=" + Text.requireName("a key", alias) + "\n")
                    .collect(joining("", "# The key of EJBCA's CA.\n", ""));
            ServiceAddress service = home.settings().service();
            PluginSettings settings = withRoster
                    ? PluginSettings.withRoster(service, home.roster(), requester, pin.chars())
                    : PluginSettings.of(service, home.roster(), requester, pin.chars());
            DurableFiles.writeBytes(out, (aliases + settings.toFile()).getBytes(UTF_8));
            options.report(console, out, requester, pin, console.out());
        }
    }
}
