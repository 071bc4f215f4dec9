package io.coseal.wire.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.Bytes;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.LockedSecret;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredSecretsTest {
    @TempDir
    Path folder;

    @Test
    void aKeyringOpensOnlyUnderItsOwnSecret() {
        Path file = folder.resolve("keyring.json");
        char[] secret = Passphrase.keyFile(folder.resolve("own.key")).chars();
        char[] other = Passphrase.keyFile(folder.resolve("other.key")).chars();
        Keyring keyring = Keyring.generate("node-1");
        keyring.write(file, secret);

        assertThat(Keyring.open(file, secret).newest().publicPart())
                .isEqualTo(keyring.newest().publicPart());
        assertThatThrownBy(() -> Keyring.open(file, other)).hasMessageContaining("does not open");
    }

    @Test
    void aDamagedKeyringOrLockIsRefused() {
        SealedSecret sealed = SealedSecret.of(Keyring.generate("n").sealingKey(), new byte[1], new byte[0]);
        assertThatThrownBy(() -> new Keyring("n", Secret.random(16), List.of(Secret.random(32))))
                .hasMessageContaining("damaged");
        assertThatThrownBy(() -> new LockedSecret(Bytes.random(16), Integer.MAX_VALUE, sealed))
                .hasMessageContaining("iterations");
    }

    @Test
    void anIdentityWhoseSeedIsNotOfItsPublicKeyIsRefused() throws IOException {
        Path file = folder.resolve("identity.json");
        Identity identity = Identity.generate("ann");
        identity.write(file);
        Files.writeString(
                file,
                Files.readString(file)
                        .replace(
                                Json.write(identity.publicPart().publicKey()),
                                Json.write(Identity.generate("ann").publicPart().publicKey())));

        assertThatThrownBy(() -> Identity.read(file)).hasMessageContaining("is damaged");
    }

    @Test
    void aMissingEmptyOrShortPassphraseIsRefused() throws IOException {
        Path file = folder.resolve("passphrase");
        assertThatThrownBy(() -> Passphrase.read(file)).hasMessageContaining("no such file");
        Files.writeString(file, "\nsecond line");
        assertThatThrownBy(() -> Passphrase.read(file)).hasMessageContaining("first line");
        assertThatThrownBy(() -> Passphrase.random(2).requireLength("a PIN", 5)).hasMessageContaining("at least 5");
    }

    @Test
    void nothingIsLockedUnderASecretThatWasWiped() {
        Passphrase passphrase = Passphrase.random(16);
        Secret key = Secret.random(32);
        passphrase.close();
        key.close();

        assertThatThrownBy(passphrase::chars).hasMessageContaining("wiped");
        assertThatThrownBy(key::bytes).hasMessageContaining("wiped");
    }
}
