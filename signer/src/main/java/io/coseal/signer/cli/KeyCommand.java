package io.coseal.signer.cli;

import io.coseal.core.WholeKey;
import io.coseal.signer.admin.KeyImport;
import io.coseal.signer.admin.Proposer;
import io.coseal.signer.x509.Pem;
import io.coseal.signer.x509.PrivateKeys;
import io.coseal.wire.Act;
import io.coseal.wire.Algorithm;
import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.Json;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Policy;
import io.coseal.wire.Roster;
import io.coseal.wire.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "key", description = "Create and look at keys.")
final class KeyCommand {
    private record Listed(
            String name,
            KeySpec spec,
            List<Integer> nodes,
            long epoch,
            boolean imported,
            String trust,
            String sha256) {}

    static final class NewKey {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Mixin
        private KeyOptions options;

        @Option(
                names = "--purpose",
                paramLabel = "PURPOSE",
                description = "ca signs only what its policy allows; raw signs any bytes. Default: ca.")
        private KeySpec.Purpose purpose = KeySpec.Purpose.CA;

        @Option(names = "--nodes", paramLabel = "ID", split = ",", description = "Its nodes. Default: all.")
        private List<Integer> nodes = new ArrayList<>();

        @Option(
                names = "--policy",
                paramLabel = "FILE",
                description = "Its first policy. Making it a CA's key sets one otherwise.")
        private Optional<Path> policy = Optional.empty();

        String name() {
            return Text.requireName("a key", name);
        }

        Act.CreateKey order(Roster roster, KeySpec spec, Optional<Bytes> imported) {
            return new Act.CreateKey(
                    spec,
                    nodes.isEmpty() ? roster.nodeIds() : nodes.stream().sorted().toList(),
                    policy.map(file -> Documents.read(file, Policy.class)),
                    imported);
        }
    }

    private final Console console;

    KeyCommand(Console console) {
        this.console = console;
    }

    @Command(
            description = "Have the nodes generate a key together, with no dealer.",
            footer = "%nExample: coseal key create release --alg ML-DSA-87 --purpose raw")
    void create(@Mixin NewKey wanted, @Mixin Waiting waiting) {
        Proposer proposer = waiting.proposer(console);
        KeyRecord key = proposer.createKey(
                wanted.name(),
                wanted.order(proposer.client().roster(), wanted.options.spec(wanted.purpose), Optional.empty()));
        console.out().println("Created key " + key.name() + ": " + key.describe());
    }

    @Command(
            name = "import",
            description =
                    "Share an existing key to the nodes. Destroy the file afterwards. To carry on as a CA, follow with 'ca adopt'.",
            footer = "%nExample: coseal key import root --in root-key.pem --mode strict")
    void importKey(
            @Mixin NewKey wanted,
            @Option(names = "--in", paramLabel = "FILE", required = true, description = "PKCS#8, as PEM or DER.")
                    Path in,
            @Option(
                            names = "--passphrase-file",
                            paramLabel = "FILE",
                            description = "For an encrypted key. Default: ask on the terminal.")
                    Optional<Path> passphraseFile,
            @Mixin Waiting waiting) {
        WholeKey whole = Console.read(
                in,
                Pem.LARGEST_FILE,
                file -> PrivateKeys.read(file, () -> Console.passphrase(passphraseFile, "the key is encrypted")));
        try {
            Algorithm algorithm = Algorithm.valueOf(whole.publicKey().params().name());
            Proposer proposer = waiting.proposer(console);
            Act.CreateKey order = wanted.order(
                    proposer.client().roster(),
                    wanted.options.spec(algorithm, wanted.purpose),
                    Optional.of(algorithm.subjectPublicKeyInfo(whole.publicKey().encode())));
            KeyRecord key = KeyImport.run(proposer, wanted.name(), order, whole);
            console.out().println("Imported key " + key.name() + ": " + key.describe());
            console.progress("Any copy of " + in + " can still sign alone. Destroy them all.");
        } finally {
            whole.wipe();
        }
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
                        key.imported(),
                        key.spec().describeTrust(key.nodes().size()),
                        key.publicKey().fingerprint()))
                .toList();
        if (json) {
            console.out().print(Json.prettyWithNulls(keys));
        } else {
            console.table(
                    List.of("NAME", "ALGORITHM", "MODE", "PURPOSE", "ORIGIN", "TRUST"),
                    keys.stream()
                            .map(key -> List.of(
                                    key.name,
                                    key.spec.algorithm(),
                                    key.spec.mode(),
                                    key.spec.purpose(),
                                    key.imported ? "imported" : "generated",
                                    key.trust)));
        }
    }
}
