package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.testing.HeapDump;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.Bytes;
import io.coseal.wire.roster.Keyring;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "secret hygiene", for passphrases, PINs and storage keys. */
class SecretsInMemoryTest {
    private final Map<String, byte[]> sought = new HashMap<>();

    @Test
    @Tag("slow")
    void commandsLeaveNoPassphraseOrStorageKeyBehindWhetherTheySucceedOrFail(@TempDir Path folder) throws Exception {
        HomeFolder home = new HomeFolder(folder.resolve("home"));
        LocalSetup.of(3).create(home);
        String keyFile =
                Files.readString(home.path().resolve("secrets/node-1.key")).strip();
        // In the form of a key file, which is not stretched.
        String pin = "coseal-key-1-" + Bytes.random(32).hex();
        String wrong = Bytes.random(16).hex();
        String decoy = Bytes.random(16).hex();
        Files.writeString(folder.resolve("pin"), "\ufeff" + pin + "\r\n", UTF_16LE);
        Files.writeString(folder.resolve("wrong"), wrong);
        Files.writeString(folder.resolve("decoy"), decoy);
        seekStorageKey("storage key", home.node(1).keyringFile(), keyFile);

        HeapDump heap = HeapDump.after(Commands.class, folder);

        String newKeyFile = Files.readString(folder.resolve("new.key")).strip();
        Map.of("key file", keyFile, "new key file", newKeyFile, "PIN", pin, "wrong passphrase", wrong)
                .forEach(this::seekText);
        seekStorageKey("new storage key", folder.resolve("new/keyring.json"), newKeyFile);
        sought.put("decoy", decoy.getBytes(US_ASCII));
        Map<String, Integer> found = heap.copiesOf(sought);

        assertThat(found.remove("decoy")).isPositive();
        // The JDK's PBKDF2 keeps one copy for each key that it derives, until a collection.
        assertThat(found)
                .isEqualTo(Map.of(
                        "key file in UTF-16BE", 4,
                        "new key file in UTF-16BE", 2,
                        "PIN in UTF-16BE", 1,
                        "wrong passphrase in UTF-16BE", 1));
    }

    private void seekStorageKey(String name, Path file, String passphrase) {
        sought.put(
                name, Keyring.open(file, passphrase.toCharArray()).storageKey().bytes());
    }

    /** A char array is UTF-16BE in a dump. */
    private void seekText(String name, String text) {
        String end = text.substring(text.length() - 24);
        List.of(US_ASCII, UTF_16BE, UTF_16LE).forEach(form -> sought.put(name + " in " + form, end.getBytes(form)));
    }

    static final class Commands {
        public static void main(String[] arguments) throws IOException {
            Path folder = Path.of(arguments[0]);
            run(folder, 0, "identity node --id 9 --host localhost --dir @new --key-file @new.key");
            run(folder, 0, "identity renew --dir @home/nodes/1");
            run(folder, 1, "identity renew --dir @home/nodes/1 --passphrase-file @wrong");
            run(folder, 1, "identity relock --dir @home/nodes/1 --key-file @new.key --new-passphrase-file @wrong");
            run(folder, 0, "backup keygen --recovery-key @recovery.json --out @address.json");
            run(folder, 0, "backup create --dir @home/nodes/1 --to @address.json --out @backup.json");

            run(
                    folder,
                    0,
                    "backup restore @backup.json --recovery-key @recovery.json --dir @restored --key-file @new.key");
            run(folder, 0, "plugin export --out @plugin.properties --pin-file @pin");
            Files.readString(folder.resolve("decoy"));
            HeapDump.write(folder);
        }

        /** An @ stands for the folder. */
        private static void run(Path folder, int expected, String line) {
            PrintWriter log = new PrintWriter(System.out, true);
            String[] words = Pattern.compile(" ")
                    .splitAsStream(line)
                    .map(word -> word.replace("@", folder + "/"))
                    .toArray(String[]::new);
            assertThat(Coseal.run(new Console(new HomeFolder(folder.resolve("home")), log, log), words))
                    .as(line)
                    .isEqualTo(expected);
        }
    }
}
