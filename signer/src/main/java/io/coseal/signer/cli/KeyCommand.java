package io.coseal.signer.cli;

import io.coseal.signer.admin.Proposer;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.Act;
import io.coseal.wire.Documents;
import io.coseal.wire.Json;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Policy;
import io.coseal.wire.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "key", description = "Create and look at keys.")
final class KeyCommand {
    private record Listed(String name, KeySpec spec, List<Integer> nodes, long epoch, String trust, String sha256) {}

    private final Console console;

    KeyCommand(Console console) {
        this.console = console;
    }

    @Command(
            description = "Have the nodes generate a key together, with no dealer.",
            footer = "%nExample: coseal key create release --alg ML-DSA-87 --purpose raw")
    void create(
            @Parameters(paramLabel = "NAME") String name,
            @Mixin KeyOptions options,
            @Option(
                            names = "--purpose",
                            paramLabel = "PURPOSE",
                            defaultValue = "ca",
                            description = "ca signs only what its policy allows; raw signs any bytes. Default: ca.")
                    KeySpec.Purpose purpose,
            @Option(names = "--nodes", paramLabel = "ID", split = ",", description = "Its nodes. Default: all.")
                    @Nullable
                    List<Integer> nodes,
            @Option(
                            names = "--policy",
                            paramLabel = "FILE",
                            description = "Its first policy. 'ca init --key' sets one otherwise.")
                    Optional<Path> policy,
            @Mixin Waiting waiting) {
        Proposer proposer = waiting.proposer(console);
        List<Integer> holders = nodes == null
                ? proposer.client().roster().nodeIds()
                : nodes.stream().sorted().toList();
        KeyRecord key = proposer.createKey(
                Text.requireName("a key", name),
                new Act.CreateKey(
                        options.spec(purpose), holders, policy.map(file -> Documents.read(file, Policy.class))));
        console.out().println("Created key " + key.name() + ": " + key.describe());
    }

    @Command(name = "public", description = "Print a public key as PEM, having checked its nodes' signatures on it.")
    void publicKey(@Parameters(paramLabel = "NAME") String name, @Mixin Output output) {
        output.write(
                console, Pem.of("PUBLIC KEY", console.home().client().key(name).publicKey()));
    }

    @Command(description = "List the keys.")
    void list(@Option(names = "--json", description = "For scripts.") boolean json) {
        List<Listed> keys = console.home().client().keys().stream()
                .map(key -> new Listed(
                        key.name(),
                        key.spec(),
                        key.nodes(),
                        key.epoch(),
                        key.spec().describeTrust(key.nodes().size()),
                        key.publicKey().fingerprint()))
                .toList();
        if (json) {
            console.out().print(Json.prettyWithNulls(keys));
        } else {
            console.table(
                    List.of("NAME", "ALGORITHM", "MODE", "PURPOSE", "TRUST"),
                    keys.stream()
                            .map(key -> List.of(
                                    key.name, key.spec.algorithm(), key.spec.mode(), key.spec.purpose(), key.trust)));
        }
    }
}
