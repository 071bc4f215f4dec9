package io.coseal.signer.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.roster.Keyring;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceBackupTest {
    private static final char[] SECRET = "a passphrase for tests".toCharArray();

    @Test
    void aBackupDuringWritesIsOfOneMomentAndAnAlteredOneRestoresNothing(@TempDir Path folder) throws IOException {
        HomeFolder home = new HomeFolder(folder.resolve("home"));
        LocalSetup.of(3).create(home);
        Path file = folder.resolve("backup");
        KemEnvelope.Opener recovery = new KemEnvelope.Opener(new byte[KemEnvelope.Opener.SEED_BYTES]);
        AtomicBoolean writing = new AtomicBoolean(true);
        try (Database live = Database.of(home.service());
                Keyring keyring = Keyring.open(
                        home.service().keyringFile(),
                        home.service().secretFromKeyFile().orElseThrow().chars())) {
            live.write("INSERT INTO ca (name) VALUES ('a-private-name')");
            // A typo must not stop the backups.
            Files.copy(home.profilesFile(), home.service().lastGoodProfiles());
            Files.writeString(home.profilesFile(), "{");
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                while (writing.get()) {
                    live.durably(() -> live.write("UPDATE ca SET revision = revision + 1")
                            + live.write("UPDATE ca SET crl_claimed = crl_claimed + 1"));
                }
            });
            ServiceBackup.write(home.service(), keyring, recovery.publicKey(), Instant.now(), file);
            writing.set(false);
            writer.join();
        }
        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("a-private-name");

        ServiceFolder restored = new ServiceFolder(folder.resolve("new/service"));
        Path altered = Files.copy(file, folder.resolve("altered"));
        try (FileSystem zip = FileSystems.newFileSystem(altered)) {
            byte[] database = Files.readAllBytes(zip.getPath("records.db.aes"));
            database[5000] ^= 1;
            Files.write(zip.getPath("records.db.aes"), database);
        }
        for (Path bad : List.of(altered, home.profilesFile())) {
            assertThatThrownBy(() -> ServiceBackup.restore(bad, recovery, restored, SECRET, Optional.empty()))
                    .hasMessageContaining("the backup is damaged");
        }
        assertThat(restored.path()).isEmptyDirectory();

        ServiceBackup.restore(file, recovery, restored, SECRET, Optional.empty());
        try (Database database = Database.of(restored)) {
            assertThat(database.number("SELECT COUNT(*) FROM ca WHERE revision = crl_claimed"))
                    .isOne();
        }
        assertThat(restored.tlsKey()).hasSameBinaryContentAs(home.service().tlsKey());
        assertThat(Profiles.read(restored.path().resolve(restored.settings().profiles())))
                .isEqualTo(Profiles.read(home.service().lastGoodProfiles()));
    }
}
