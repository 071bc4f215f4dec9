package io.coseal.mpc.node;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.wire.Bytes;
import io.coseal.wire.Documents;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.Sealed;
import io.coseal.wire.Signed;
import io.coseal.wire.Text;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.crypto.SecretKey;

/** A node's shares on disk: one file for each key, with the share sealed and bound to the key's record. */
final class ShareStore {
    private static final String SUFFIX = ".json";

    /**
     * @param record signed by this node alone until the key is committed, and then by all
     * @param creation the approved proposal that made the key
     * @param fullPublicKey ρ and all of t
     */
    record Stored(int version, Signed record, boolean committed, Signed creation, Bytes fullPublicKey, Sealed share) {
        KeyRecord key() {
            return record.unverified(KeyRecord.class);
        }
    }

    private final Path folder;
    private final SecretKey storageKey;
    private final int self;

    /** Names that differ only in case would be one file on some systems. */
    private final Map<String, Stored> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** Opens every share once, so that damage shows at the start and not in the middle of a signature. */
    ShareStore(Path folder, SecretKey storageKey, int self) {
        this.folder = folder;
        this.storageKey = storageKey;
        this.self = self;
        try (DirectoryStream<Path> files =
                Files.newDirectoryStream(Files.createDirectories(folder), "[!.]*" + SUFFIX)) {
            for (Path file : files) {
                Stored stored = Documents.read(file, Stored.class);
                open(stored, file).wipe();
                if (file.equals(fileOf(stored.key().name()))) {
                    keys.put(stored.key().name(), stored);
                }
            }
        } catch (IOException e) {
            throw Documents.failure("read", folder, e);
        }
    }

    synchronized Optional<Stored> find(String name) {
        return Optional.ofNullable(keys.get(name));
    }

    synchronized List<Stored> committed() {
        return keys.values().stream().filter(Stored::committed).toList();
    }

    Stored requireCommitted(String name) {
        return find(name)
                .filter(stored -> stored.committed && stored.key().name().equals(name))
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no share of key " + Text.brief(name)));
    }

    /** Stores a new key's share, in place of any that was never committed. */
    synchronized void putPending(Signed acknowledgement, Signed creation, KeyShare share) {
        Bytes publicKey = Bytes.of(share.publicKey().encodeInFull());
        byte[] plain = share.encode();
        Sealed sealed = Sealed.of(storageKey, plain, binding(acknowledgement, creation, publicKey));
        Arrays.fill(plain, (byte) 0);
        Stored stored = new Stored(Documents.VERSION, acknowledgement, false, creation, publicKey, sealed);
        if (find(stored.key().name()).filter(Stored::committed).isPresent()) {
            throw Problem.CONFLICT.because("key " + stored.key().name() + " exists");
        }
        save(stored);
    }

    /** @param record which the caller has found to be signed by all of its nodes */
    synchronized void commit(String name, Signed record) {
        Stored stored = find(name)
                .filter(held -> held.record.statement().equals(record.statement()))
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no share of this epoch of key " + name));
        if (!stored.committed) {
            save(new Stored(stored.version, record, true, stored.creation, stored.fullPublicKey, stored.share));
        }
    }

    /** The caller wipes the share. */
    KeyShare open(Stored stored) {
        return open(stored, fileOf(stored.key().name()));
    }

    private KeyShare open(Stored stored, Path file) {
        byte[] plain = stored.share
                .open(storageKey, binding(stored.record, stored.creation, stored.fullPublicKey))
                .orElseThrow(() -> Problem.INTERNAL.because(file
                        + " is damaged, or is not sealed under this node's storage key. Restore both from a backup."));
        try {
            ParameterSet params =
                    ParameterSet.named(stored.key().spec().algorithm().toString());
            return new KeyShare(
                    FullPublicKey.decodeInFull(params, stored.fullPublicKey.toArray()), Packing.residues(plain));
        } finally {
            Arrays.fill(plain, (byte) 0);
        }
    }

    private void save(Stored stored) {
        Documents.write(fileOf(stored.key().name()), stored);
        keys.put(stored.key().name(), stored);
    }

    private Path fileOf(String name) {
        return folder.resolve(name.toLowerCase(Locale.ROOT) + SUFFIX);
    }

    private byte[] binding(Signed record, Signed creation, Bytes publicKey) {
        return Binding.of("stored share")
                .with(self)
                .with(record.statement().toArray())
                .with(creation.statement().toArray())
                .with(publicKey.toArray())
                .digest();
    }
}
