package io.coseal.wire.roster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.Bytes;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.crypto.PassphraseSealedSecret;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
        assertThatThrownBy(() -> new PassphraseSealedSecret(Bytes.random(16), Integer.MAX_VALUE, sealed))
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

    /** A key file may be random bytes, and what the first release made of them locks a keyring. */
    @ParameterizedTest
    @CsvSource({
        "616200630a64, 0061 0062 0000 0063",
        "6162ff, 0061 0062 fffd",
        "e4004101, 00e4 0141",
        "00e40141, 00e4 0141",
        "41010000, 0041 0001 0000 0000",
        "00000141, 0141",
        "fffe000041010000, 0141",
        "61efbbbf62, 0061 0062"
    })
    void aKeyFileGivesTheSecretThatItGaveTheFirstRelease(String bytes, String utf16) throws IOException {
        Path file = Files.write(folder.resolve("key"), HexFormat.of().parseHex(bytes));

        assertThat(new String(Passphrase.read(file).chars()))
                .isEqualTo(new String(HexFormat.of().parseHex(utf16.replace(" ", "")), StandardCharsets.UTF_16BE));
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
