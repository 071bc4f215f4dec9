package io.coseal.node.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Appends to one node's log. An entry is on disk when {@link #append} returns. */
public final class AuditLog {
    private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
    private static final int PAGE_BYTES = 1 << 20;

    /** Room for a certificate of the largest size, with every character escaped. */
    static final int LONGEST_LINE = 4 << 20;

    @FormatVersion(1)
    private record StoredCheckpoint(Signed checkpoint) {}

    private final Path file;
    private final Path checkpointFile;
    private final LocalIdentity local;
    private final Clock clock;
    private long entries;
    private Bytes head = Bytes.EMPTY;

    /** Carries on from the checkpoint if the log is shorter than that says, so the gap stays visible. */
    public AuditLog(Path folder, LocalIdentity local, Clock clock) {
        this.clock = clock;
        this.file = folder.resolve("audit.log");
        this.checkpointFile = folder.resolve("checkpoint.json");
        this.local = local;
        if (!Files.exists(file)) {
            DurableFiles.writeBytes(file, new byte[0]);
        }
        try {
            if (Files.exists(checkpointFile)) {
                Statement.Checkpoint stored = DurableFiles.read(checkpointFile, StoredCheckpoint.class)
                        .checkpoint
                        .unverified(Statement.Checkpoint.class);
                entries = stored.entries();
                head = stored.head();
            }
        } catch (CosealException e) {
            LOG.warn("Carrying on from the audit log's last line: {}", e.getMessage());
        }
        resumeAfterLastLine();
    }

    public AuditEntry append(AuditEvent event) {
        return append(List.of(event)).get(0);
    }

    /** All with one write to disk. */
    public synchronized List<AuditEntry> append(List<? extends AuditEvent> events) {
        List<AuditEntry> added = new ArrayList<>();
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        Bytes last = head;
        for (AuditEvent event : events) {
            AuditEntry entry = new AuditEntry(entries + added.size() + 1, last, clock.instant(), event);
            byte[] line = Json.bytes(entry);
            lines.writeBytes(line);
            lines.write('\n');
            last = AuditEntry.hash(line);
            added.add(entry);
        }
        if (!added.isEmpty()) {
            write(lines.toByteArray());
            entries += added.size();
            head = last;
        }
        // A release is followed at once by its completion, whose checkpoint covers both.
        if (!events.stream().allMatch(AuditEvent.Releasing.class::isInstance)) {
            DurableFiles.write(checkpointFile, new StoredCheckpoint(checkpoint(Bytes.EMPTY)));
        }
        return added;
    }

    public synchronized Signed checkpoint(Bytes nonce) {
        return local.sign(new Statement.Checkpoint(local.roster().cluster(), entries, head, nonce));
    }

    /** The file's bytes as they are now, whatever has been done to them. */
    public Bytes read(long offset) {
        try (FileChannel log = FileChannel.open(file)) {
            return Bytes.of(Channels.newInputStream(log.position(Math.max(0, Math.min(offset, log.size()))))
                    .readNBytes(PAGE_BYTES));
        } catch (NoSuchFileException e) {
            return Bytes.EMPTY;
        } catch (IOException e) {
            throw DurableFiles.failure("read", file, e);
        }
    }

    private void write(byte[] lines) {
        try (FileChannel log = FileChannel.open(file, StandardOpenOption.APPEND)) {
            long size = log.size();
            try {
                Channels.newOutputStream(log).write(lines);
                log.force(false);
            } catch (IOException e) {
                log.truncate(size);
                throw e;
            }
        } catch (IOException e) {
            throw DurableFiles.failure("write", file, e);
        }
    }

    /** A crash can leave half a line, on which nothing was released, or entries past the checkpoint. */
    private void resumeAfterLastLine() {
        try (FileChannel log = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            long start = Math.max(0, log.size() - LONGEST_LINE);
            String tail =
                    new String(Channels.newInputStream(log.position(start)).readAllBytes(), ISO_8859_1);
            int end = tail.lastIndexOf('\n');
            log.truncate(start + end + 1);
            if (end > 0) {
                byte[] line =
                        tail.substring(tail.lastIndexOf('\n', end - 1) + 1, end).getBytes(ISO_8859_1);
                long index = AuditEntry.parse(line).index();
                if (index > entries) {
                    entries = index;
                    head = AuditEntry.hash(line);
                }
            }
        } catch (CosealException e) {
            LOG.warn("The last line of {} is damaged: {}", file, e.getMessage());
        } catch (IOException e) {
            throw DurableFiles.failure("read", file, e);
        }
    }
}
