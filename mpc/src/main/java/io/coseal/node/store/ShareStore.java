package io.coseal.node.store;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.crypto.SecretKey;

/**
 * A node's shares on disk, each sealed and bound to its key's record. A share that the node has
 * acknowledged is pending until all of its nodes have.
 *
 * <p>Invariant "no lost key". The node acknowledges a key's epochs in rising order, each number once, and erases a share only
 * on a later epoch that all of its holders have acknowledged. So the latest such epoch is whole at all of its
 * honest holders, whatever crashed or lied, and nothing ever has to be given up on a timeout.
 */
public final class ShareStore {
    private static final String SUFFIX = ".json";

    /** Invariant "bounded cost". None of them can be given up, so a service that never commits must run out of approvals. */
    private static final int MOST_PENDING_OF_AN_APPROVAL = 8;

    /**
     * @param record signed by this node alone while it is pending, and then by all
     * @param charter the approved proposal that the record names
     * @param fullPublicKey ρ and all of t
     * @param share of no bytes if custodians hold the key
     */
    @FormatVersion(1)
    public record Stored(Signed record, Signed charter, Bytes fullPublicKey, SealedSecret share) {
        public KeyRecord key() {
            return record.unverified(KeyRecord.class);
        }

        public FullPublicKey publicKey() {
            return FullPublicKey.decodeInFull(TrustSchemes.params(key().spec()), fullPublicKey.toArray());
        }

        public void requireIntact(SecretKey storageKey, int self, Path file) {
            Arrays.fill(unseal(storageKey, self, file), (byte) 0);
        }

        private byte[] unseal(SecretKey storageKey, int self, Path file) {
            return share.open(storageKey, binding(self, record, charter, fullPublicKey))
                    .orElseThrow(
                            () -> Problem.INTERNAL.because(
                                    file
                                            + " is damaged, or is not this node's. Restore a backup; or move it away, and repair the node with 'coseal key refresh'."));
        }
    }

    private final Path folder;
    private final SecretKey storageKey;
    private final int self;
    private final Roster roster;

    /** Names that differ only in case would be one file on some systems. */
    private final Map<String, Stored> committed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<Bytes, Stored> pending = new HashMap<>();

    /** Opens every share once, so that damage shows at the start and not in the middle of a signature. */
    public ShareStore(Path folder, SecretKey storageKey, int self, Roster roster) {
        this.roster = roster;
        this.folder = folder;
        this.storageKey = storageKey;
        this.self = self;
        readAll(folder, this::committedFile)
                .forEach(stored -> committed.put(stored.key().name(), stored));
        readAll(folder.resolve("pending"), this::pendingFile)
                .forEach(stored -> pending.put(stored.record.digest(), stored));
        for (Stored stored : committed.values()) {
            dropPending(other ->
                    other.record.saysTheSameAs(stored.record) || other.key().precedes(stored.key()));
        }
    }

    public synchronized Optional<Stored> find(String name) {
        return Optional.ofNullable(committed.get(name));
    }

    public synchronized List<Stored> committed() {
        return List.copyOf(committed.values());
    }

    /** The share, pending or not, that this approval has led to already. */
    public synchronized Optional<Stored> madeUnder(Signed approval) {
        return all().filter(stored -> stored.charter.saysTheSameAs(approval)).findFirst();
    }

    public Stored requireCommitted(String name) {
        return find(name)
                .filter(stored -> stored.key().name().equals(name))
                .orElseThrow(() -> Problem.NOT_FOUND.because("it holds no share of key " + Text.brief(name)));
    }

    /** @param transcript names the epoch */
    public Stored require(String name, Bytes transcript) {
        return find(name)
                .filter(stored -> stored.key().epoch().transcript().equals(transcript))
                .orElseThrow(() -> Problem.UNAVAILABLE.because("it holds no share of this epoch of key "
                        + Text.brief(name) + ". Repair it with 'coseal key refresh'."));
    }

    /** Leaves out a first epoch that another key of that name has overtaken, as it can never be committed. */
    public synchronized boolean hasPending(String name) {
        return pending.values().stream()
                .map(Stored::key)
                .anyMatch(key -> key.name().equals(name)
                        && find(name).map(held -> held.key().precedes(key)).orElse(true));
    }

    /** Those that would follow an earlier epoch. */
    public synchronized List<Stored> pendingSuccessors() {
        return pending.values().stream()
                .filter(stored -> stored.key().epoch().number() > KeyRecord.FIRST_EPOCH)
                .toList();
    }

    /** Lets a node refuse an epoch before it has done any work on it. */
    public synchronized void requireRoomAfter(KeyRecord key, long number, Bytes approval) {
        Stream<Stored> rivals = number == KeyRecord.FIRST_EPOCH ? committed.values().stream() : all();
        if (rivals.map(Stored::key)
                .anyMatch(held -> held.isOfSameKeyAs(key) && held.epoch().number() >= number)) {
            throw Problem.CONFLICT.because("it has acknowledged this epoch's number, or a later one, already");
        }
        if (pending.values().stream()
                        .filter(stored -> stored.key().epoch().approval().equals(approval))
                        .count()
                >= MOST_PENDING_OF_AN_APPROVAL) {
            throw Problem.REFUSED.because(
                    MOST_PENDING_OF_AN_APPROVAL
                            + " epochs under this approval were never committed. Look at the service's log, and propose it anew, as with 'coseal key refresh'.");
        }
    }

    public void putPending(Signed acknowledgement, Signed charter, KeyShare share) {
        putPending(acknowledgement, charter, Bytes.of(share.publicKey().encodeInFull()), share.encode());
    }

    /** Wipes the share's bytes. */
    public synchronized void putPending(Signed acknowledgement, Signed charter, Bytes publicKey, byte[] plain) {
        SealedSecret sealed = SealedSecret.of(storageKey, plain, binding(self, acknowledgement, charter, publicKey));
        Arrays.fill(plain, (byte) 0);
        KeyRecord key = acknowledgement.unverified(KeyRecord.class);
        requireRoomAfter(key, key.epoch().number(), key.epoch().approval());
        Stored stored = new Stored(acknowledgement, roster.smallestForm(charter), publicKey, sealed);
        DurableFiles.write(pendingFile(stored), stored);
        pending.put(acknowledgement.digest(), stored);
    }

    /**
     * @param record which the caller has found to be signed by all of its nodes
     * @param charter the approval that the record names
     */
    public synchronized void commit(KeyRecord key, Signed record, Optional<Signed> charter) {
        if (!key.nodes().contains(self)) {
            eraseBefore(key, record, charter);
            return;
        }
        Optional<Stored> current = find(key.name());
        if (current.filter(held -> held.record.saysTheSameAs(record) || key.precedes(held.key()))
                .isPresent()) {
            return;
        }
        if (current.filter(held -> !held.key().precedes(key)).isPresent()) {
            throw Problem.CONFLICT.because("another key " + key.name() + " exists");
        }
        Stored held = Optional.ofNullable(pending.get(record.digest()))
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        "it holds no share of epoch " + key.epoch().number() + " of key " + key.name()));
        Stored stored = new Stored(roster.smallestForm(record), held.charter, held.fullPublicKey, held.share);
        DurableFiles.write(committedFile(stored), stored);
        committed.put(key.name(), stored);
        dropPending(other -> other.equals(held) || other.key().precedes(key));
    }

    /** Only on the administrators' word that the key is to be deleted. */
    public synchronized void erase(Predicate<KeyRecord> which) {
        eraseAll(stored -> which.test(stored.key()));
    }

    /** The caller wipes the share. */
    public KeyShare open(Stored stored) {
        if (stored.key().spec().trust().isOffline()) {
            throw Problem.REFUSED.because(
                    "custodians hold key " + stored.key().name() + ", so it signs only in a sitting");
        }
        byte[] plain = stored.unseal(storageKey, self, committedFile(stored));
        KeyShare share = new KeyShare(stored.publicKey(), Packing.residues(plain));
        Arrays.fill(plain, (byte) 0);
        return share;
    }

    /** For an epoch that this node has no part in. Other nodes could invent its committee, but not the word of an honest one of our own. */
    private void eraseBefore(KeyRecord key, Signed record, Optional<Signed> charter) {
        List<Integer> witnesses = roster.nodesThatSigned(record);
        Predicate<Stored> superseded = stored -> stored.key().precedes(key)
                && witnesses.containsAll(key.nodes())
                && (stored.key().hasAnHonestNodeAmong(witnesses)
                        || charter.filter(approval -> movesCustody(stored.key(), record, approval))
                                .isPresent());
        eraseAll(superseded);
    }

    private void eraseAll(Predicate<Stored> which) {
        dropPending(which);
        for (Stored stored : committed.values().stream().filter(which).toList()) {
            DurableFiles.delete(committedFile(stored));
            committed.remove(stored.key().name());
        }
    }

    /** Computing nodes take no part in a move away from them, so they go by the word of today's administrators. */
    private boolean movesCustody(KeyRecord own, Signed record, Signed charter) {
        return own.spec().trust().isOffline()
                && roster.isChartered(record, charter)
                && roster.hasQuorumOn(charter)
                && charter.unverified(Proposal.class).epoch() >= own.epoch().since();
    }

    private Stream<Stored> all() {
        return Stream.concat(committed.values().stream(), pending.values().stream());
    }

    /** Passes over a copy that someone left under another name. */
    private List<Stored> readAll(Path from, Function<Stored, Path> properFile) {
        List<Stored> all = new ArrayList<>();
        DurableFiles.createFolder(from);
        for (Path file : DurableFiles.list(from, "[!.]*" + SUFFIX)) {
            Stored stored = DurableFiles.read(file, Stored.class);
            stored.requireIntact(storageKey, self, file);
            if (file.equals(properFile.apply(stored))) {
                all.add(stored);
            }
        }
        // A crash while writing can leave a share behind in one of these.
        Stream.ofNullable(from.toFile().listFiles((parent, name) -> name.endsWith(".tmp")))
                .flatMap(Stream::of)
                .forEach(file -> DurableFiles.delete(file.toPath()));
        return all;
    }

    private void dropPending(Predicate<Stored> which) {
        for (Stored stored : pending.values().stream().filter(which).toList()) {
            DurableFiles.delete(pendingFile(stored));
            pending.remove(stored.record.digest());
        }
    }

    private Path committedFile(Stored stored) {
        return folder.resolve(stored.key().name().toLowerCase(Locale.ROOT) + SUFFIX);
    }

    private Path pendingFile(Stored stored) {
        return folder.resolve("pending").resolve(stored.record.id() + SUFFIX);
    }

    private static byte[] binding(int self, Signed record, Signed charter, Bytes publicKey) {
        return LabelledHash.of("stored share")
                .with(self)
                .with(record.statement().toArray())
                .with(charter.statement().toArray())
                .with(publicKey.toArray())
                .digest();
    }
}
