package io.coseal.mpc.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.call.Parcel;
import io.coseal.mpc.testing.Founding;
import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.Keyring;
import io.coseal.wire.Passphrase;
import io.coseal.wire.Seat;
import io.coseal.wire.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Keyring KEYRING = CLUSTER.nodes().get(0);

    private final Parcel.Opener recovery = new Parcel.Opener(new byte[64]);

    @TempDir
    Path root;

    private NodeFolder folder;

    @BeforeEach
    void setUpANode() {
        folder = new NodeFolder(root.resolve("node"));
        Documents.write(folder.settingsFile(), new NodeFolder.Settings(1, "localhost", Optional.empty()));
        Documents.write(folder.rosterFile(), CLUSTER.history());
    }

    @Test
    void aRestoreNeverWritesOverANode() {
        new Installations(folder.installations(), CLUSTER.seat(1))
                .take(CLUSTER.administrator()
                        .sign(new Statement.Installation(CLUSTER.roster().cluster(), "web", List.of())));
        Backup backup = Backup.of(folder, KEYRING, recovery.publicKey());
        NodeFolder target = new NodeFolder(root.resolve("restored"));
        char[] secret = Passphrase.keyFile(root.resolve("node.key")).chars();
        assertThatThrownBy(target::roster).hasMessageContaining("has no roster yet");

        backup.restore(recovery, target, secret, Optional.empty());

        assertThat(Seat.in(target, secret).identity().publicPart())
                .isEqualTo(KEYRING.newest().publicPart());
        assertThat(target.installations()).isNotEmptyDirectory();
        assertThatThrownBy(() -> Seat.in(target)).hasMessageContaining("needs its passphrase");
        assertThatThrownBy(() -> backup.restore(recovery, target, secret, Optional.empty()))
                .hasMessageContaining("holds a node already");
    }

    /** Anyone can encrypt to a recovery key. */
    @Test
    void aBackupThatIsOfAnotherNodeOrNamesAFileOutsideTheFolderIsRefused() {
        byte[] purpose = "coseal backup".getBytes(UTF_8);
        Backup backup = Backup.of(folder, KEYRING, recovery.publicKey());
        String escaping = new String(recovery.open(backup.contents(), purpose).orElseThrow(), UTF_8)
                .replace("\"files\":[]", "\"files\":[{\"path\":\"../outside.json\",\"bytes\":\"\"}]");

        assertThat(List.of(
                        new Backup(2, backup.made(), backup.contents()),
                        new Backup(
                                1, backup.made(), Parcel.of(recovery.publicKey(), escaping.getBytes(UTF_8), purpose))))
                .allSatisfy(forged ->
                        assertThatThrownBy(() -> forged.verify(recovery)).hasMessageContaining("never stored"));
    }

    @Test
    void noBackupIsMadeThatCouldNotBeRestoredWhole() {
        assertThatThrownBy(() -> Backup.of(folder, KEYRING, Bytes.random(8))).hasMessageContaining("ML-KEM-1024");
        assertThatThrownBy(() -> Backup.of(folder, Keyring.generate("node-1"), recovery.publicKey()))
                .hasMessageContaining("does not hold the roster's identity");
        Documents.createFolder(folder.shares().resolve("unreadable.json"));
        assertThatThrownBy(() -> Backup.of(folder, KEYRING, recovery.publicKey()))
                .hasMessageContaining("unreadable.json");
    }
}
