package io.coseal.custodian;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.KeyRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javax.crypto.SecretKey;

/** A custodian's shares and one-time keys on disk, sealed under the key that their passphrase unlocks. */
final class CustodianStore {
    @FormatVersion(1)
    private record StoredShare(KeyRecord key, Bytes fullPublicKey, SealedSecret share) {}

    @FormatVersion(1)
    private record StoredInbox(SealedSecret seed) {}

    private final Path shares;
    private final Path inboxes;
    private final SecretKey sealingKey;

    CustodianStore(Path folder, SecretKey sealingKey) {
        shares = folder.resolve("shares");
        inboxes = folder.resolve("inboxes");
        this.sealingKey = sealingKey;
    }

    List<KeyRecord> records() {
        return Stream.ofNullable(shares.toFile().listFiles((parent, name) -> name.matches("[0-9a-f]{64}\\.json")))
                .flatMap(Stream::of)
                .map(file -> DurableFiles.read(file.toPath(), StoredShare.class).key)
                .sorted(Comparator.comparing(KeyRecord::name)
                        .thenComparing(key -> key.epoch().number()))
                .toList();
    }

    void put(KeyRecord key, KeyShare share) {
        Bytes publicKey = Bytes.of(share.publicKey().encodeInFull());
        try (Secret plain = Secret.wrap(share.encode())) {
            SealedSecret sealed = SealedSecret.of(sealingKey, plain.bytes(), binding(key, publicKey));
            DurableFiles.write(fileOf(key), new StoredShare(key, publicKey, sealed));
        }
    }

    /** The caller wipes the share. */
    KeyShare open(KeyRecord key) {
        StoredShare stored = DurableFiles.read(fileOf(key), StoredShare.class);
        try (Secret plain = Secret.wrap(stored.share
                .open(sealingKey, binding(key, stored.fullPublicKey))
                .orElseThrow(() -> damaged(fileOf(key))))) {
            return new KeyShare(
                    FullPublicKey.decodeInFull(TrustSchemes.params(key.spec()), stored.fullPublicKey.toArray()),
                    Packing.residues(plain.bytes()));
        }
    }

    void erase(KeyRecord key) {
        DurableFiles.delete(fileOf(key));
    }

    boolean hasInbox(Sitting sitting) {
        return Files.exists(fileOf(sitting));
    }

    /** Made on first use. The caller wipes it. */
    KemEnvelope.Opener inboxFor(Sitting sitting) {
        Path file = fileOf(sitting);
        byte[] boundTo = sitting.digest().toArray();
        if (!hasInbox(sitting)) {
            try (Secret seed = Secret.random(KemEnvelope.Opener.SEED_BYTES)) {
                DurableFiles.write(file, new StoredInbox(SealedSecret.of(sealingKey, seed.bytes(), boundTo)));
            }
        }
        SealedSecret seed = DurableFiles.read(file, StoredInbox.class).seed;
        return new KemEnvelope.Opener(seed.open(sealingKey, boundTo).orElseThrow(() -> damaged(file)));
    }

    /** The service has kept the share's ciphertext, which must be of no use to whoever steals this folder later. */
    void eraseInbox(Sitting sitting) {
        DurableFiles.delete(fileOf(sitting));
    }

    private Path fileOf(KeyRecord key) {
        return shares.resolve(Bytes.of(Json.bytes(key)).fingerprint() + ".json");
    }

    private Path fileOf(Sitting sitting) {
        return inboxes.resolve(sitting.digest().fingerprint() + ".json");
    }

    private static byte[] binding(KeyRecord key, Bytes publicKey) {
        return LabelledHash.of("custodian's share")
                .with(Json.bytes(key))
                .with(publicKey.toArray())
                .digest();
    }

    private static CosealException damaged(Path file) {
        return Problem.INTERNAL.because(
                file + " is damaged. Restore a copy; or move it away, and ask for 'coseal key refresh'.");
    }
}
