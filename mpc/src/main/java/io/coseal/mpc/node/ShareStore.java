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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.crypto.SecretKey;

/**
 * A node's shares on disk, each sealed and bound to its key's record. A share that the node has
 * acknowledged is pending until all nodes have, and nothing but a commit replaces it.
 */
final class ShareStore {
    private static final String SUFFIX = ".json";

    /**
     * @param record signed by this node alone while it is pending, and then by all
     * @param charter the approved proposal that the record names
     * @param fullPublicKey ρ and all of t
     */
    record Stored(int version, Signed record, Signed charter, Bytes fullPublicKey, Sealed share) {
        KeyRecord key() {
            return record.unverified(KeyRecord.class);
        }
    }

    private final Path folder;
    private final SecretKey storageKey;
    private final int self;

    /** Names that differ only in case would be one file on some systems. */
    private final Map<String, Stored> committed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<Bytes, Stored> pending = new HashMap<>();

    /** Opens every share once, so that damage shows at the start and not in the middle of a signature. */
    ShareStore(Path folder, SecretKey storageKey, int self) {
        this.folder = folder;
        this.storageKey = storageKey;
        this.self = self;
        readAll(folder, this::committedFile)
                .forEach(stored -> committed.put(stored.key().name(), stored));
        readAll(folder.resolve("pending"), this::pendingFile)
                .forEach(stored -> pending.put(stored.record.digest(), stored));
        committed.values().forEach(this::dropPending);
    }

    synchronized Optional<Stored> find(String name) {
        return Optional.ofNullable(committed.get(name));
    }

    synchronized List<Stored> committed() {
        return List.copyOf(committed.values());
    }

    /** The share, pending or not, that this approval has led to already. */
    synchronized Optional<Stored> madeUnder(Signed approval) {
        return Stream.concat(committed.values().stream(), pending.values().stream())
                .filter(stored -> stored.charter.statement().equals(approval.statement()))
                .findFirst();
    }

    Stored requireCommitted(String name) {
        return find(name)
                .filter(stored -> stored.key().name().equals(name))
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no share of key " + Text.brief(name)));
    }

    synchronized void putPending(Signed acknowledgement, Signed charter, KeyShare share) {
        Bytes publicKey = Bytes.of(share.publicKey().encodeInFull());
        byte[] plain = share.encode();
        Sealed sealed = Sealed.of(storageKey, plain, binding(acknowledgement, charter, publicKey));
        Arrays.fill(plain, (byte) 0);
        Stored stored = new Stored(Documents.VERSION, acknowledgement, charter, publicKey, sealed);
        Documents.write(pendingFile(stored), stored);
        pending.put(acknowledgement.digest(), stored);
    }

    /** @param record which the caller has found to be signed by all of its nodes */
    synchronized void commit(KeyRecord key, Signed record) {
        Optional<Stored> current = find(key.name());
        if (current.filter(held -> held.record.statement().equals(record.statement()))
                .isPresent()) {
            return;
        }
        if (current.isPresent()) {
            throw Problem.CONFLICT.because("another key " + key.name() + " exists");
        }
        Stored held = Optional.ofNullable(pending.get(record.digest()))
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no share of this epoch of key " + key.name()));
        Stored stored = new Stored(held.version, record, held.charter, held.fullPublicKey, held.share);
        Documents.write(committedFile(stored), stored);
        committed.put(key.name(), stored);
        dropPending(stored);
    }

    /** The caller wipes the share. */
    KeyShare open(Stored stored) {
        return open(stored, committedFile(stored));
    }

    private KeyShare open(Stored stored, Path file) {
        byte[] plain = stored.share
                .open(storageKey, binding(stored.record, stored.charter, stored.fullPublicKey))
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

    /** Passes over a copy that someone left under another name. */
    private List<Stored> readAll(Path from, Function<Stored, Path> properFile) {
        List<Stored> all = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(Files.createDirectories(from), "[!.]*" + SUFFIX)) {
            for (Path file : files) {
                Stored stored = Documents.read(file, Stored.class);
                open(stored, file).wipe();
                if (file.equals(properFile.apply(stored))) {
                    all.add(stored);
                }
            }
        } catch (IOException e) {
            throw Documents.failure("read", from, e);
        }
        return all;
    }

    private void dropPending(Stored stored) {
        if (pending.remove(stored.record.digest()) != null) {
            Documents.delete(pendingFile(stored));
        }
    }

    private Path committedFile(Stored stored) {
        return folder.resolve(stored.key().name().toLowerCase(Locale.ROOT) + SUFFIX);
    }

    private Path pendingFile(Stored stored) {
        return folder.resolve("pending").resolve(stored.record.id() + SUFFIX);
    }

    private byte[] binding(Signed record, Signed charter, Bytes publicKey) {
        return Binding.of("stored share")
                .with(self)
                .with(record.statement().toArray())
                .with(charter.statement().toArray())
                .with(publicKey.toArray())
                .digest();
    }
}
