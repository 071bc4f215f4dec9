package io.coseal.signer.cli;

import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.node.store.NodeBackup;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.statement.KeyRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Back up a node to an offline recovery key, and restore it.")
final class BackupCommand {
    private static final int LARGEST_BACKUP = 256 << 20;

    @FormatVersion(1)
    private record RecoveryKey(Secret seed) {
        RecoveryKey {
            if (seed.length() != KemEnvelope.Opener.SEED_BYTES) {
                throw Problem.INVALID.because("the recovery key is damaged");
            }
        }
    }

    @FormatVersion(1)
    private record RecoveryAddress(Bytes publicKey) {}

    /** A backup, and the key that opens it. */
    static final class Source {
        @Parameters(paramLabel = "BACKUP")
        private Path file;

        @Option(names = "--recovery-key", paramLabel = "FILE", required = true, description = "The secret one.")
        private Path key;

        NodeBackup backup() {
            return Console.read(file, LARGEST_BACKUP, bytes -> Json.read(Text.decode(bytes), NodeBackup.class));
        }

        KemEnvelope.Opener opener() {
            return new KemEnvelope.Opener(
                    DurableFiles.read(key, RecoveryKey.class).seed.bytes());
        }
    }

    private final Console console;

    BackupCommand(Console console) {
        this.console = console;
    }

    @Command(description = "Make an ML-KEM recovery key, and print its public half. Give each node a key of its own.")
    void keygen(
            @Option(
                            names = "--recovery-key",
                            paramLabel = "FILE",
                            required = true,
                            description = "For the secret half, to be kept offline.")
                    Path file,
            @Mixin OutputOption output) {
        if (Files.exists(file)) {
            throw Problem.CONFLICT.because(file + " exists, and backups may depend on it. Name another file.");
        }
        output.requireWritable();
        try (Secret seed = Secret.random(KemEnvelope.Opener.SEED_BYTES);
                KemEnvelope.Opener opener = new KemEnvelope.Opener(seed.copy().bytes())) {
            DurableFiles.write(file, new RecoveryKey(seed));
            output.write(console, Json.pretty(new RecoveryAddress(opener.publicKey())));
        }
    }

    @Command(description = "Back up a node, running or not.")
    void create(
            @Option(names = "--dir", paramLabel = "FOLDER", required = true) Path path,
            @Option(
                            names = "--to",
                            paramLabel = "FILE",
                            required = true,
                            description = "The recovery key's public half.")
                    Path to,
            @Option(names = "--out", paramLabel = "FILE", required = true) Path out,
            @Mixin UnlockOption unlocking) {
        NodeFolder folder = new NodeFolder(path);
        try (Keyring keyring = unlocking.keyringOf(folder)) {
            DurableFiles.write(
                    out,
                    NodeBackup.of(folder, keyring, DurableFiles.read(to, RecoveryAddress.class).publicKey),
                    LARGEST_BACKUP);
        }
        console.progress("Wrote " + out + ". Prove it usable with 'coseal backup verify'.");
    }

    @Command(description = "Prove a backup usable: open every share in it, and check its record. Nothing is written.")
    void verify(@Mixin Source source) {
        NodeBackup backup = source.backup();
        try (KemEnvelope.Opener opener = source.opener()) {
            list(backup, backup.verify(opener));
            console.out()
                    .println("Its roster's fingerprint must be one that you know: "
                            + backup.roster(opener).fingerprint());
        }
    }

    @Command(description = "Rebuild a node in an empty folder.")
    void restore(
            @Mixin Source source,
            @Option(names = "--dir", paramLabel = "FOLDER", required = true) Path path,
            @Mixin LockOptions locking) {
        NodeBackup backup = source.backup();
        try (KemEnvelope.Opener opener = source.opener()) {
            backup.verify(opener);
            try (Passphrase secret = locking.secret()) {
                list(backup, backup.restore(opener, new NodeFolder(path), secret.chars(), locking.keyFile()));
            }
        }
        console.progress("Restored. Start the node, then run 'coseal key refresh' for each key.");
    }

    private void list(NodeBackup backup, List<KeyRecord> keys) {
        console.out()
                .println("The backup of node " + backup.node() + " from "
                        + backup.made().truncatedTo(ChronoUnit.SECONDS)
                        + " is whole. Only shares of one epoch work together.");
        console.table(
                List.of("KEY", "EPOCH", "MADE", "NODES", "NEEDED"),
                keys.stream()
                        .map(key -> List.of(
                                key.name(),
                                key.epoch().number(),
                                key.epoch().made(),
                                key.nodes(),
                                key.spec().signers())));
    }
}
