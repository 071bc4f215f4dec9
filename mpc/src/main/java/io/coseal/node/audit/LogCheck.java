package io.coseal.node.audit;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.statement.Statement;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** Walks one node's log, and holds it against that node's signed checkpoint. */
public final class LogCheck {
    private final int node;
    private final Statement.Checkpoint checkpoint;
    private final Consumer<AuditEntry> reader;
    private final List<String> findings = new ArrayList<>();
    private long index;
    private Bytes head = Bytes.EMPTY;
    private boolean lastWasReadable = true;

    private LogCheck(int node, Statement.Checkpoint checkpoint, Consumer<AuditEntry> reader) {
        this.node = node;
        this.checkpoint = checkpoint;
        this.reader = reader;
    }

    /**
     * @param pages gives the log's bytes from an offset, and none at its end
     * @param reader gets every readable entry up to the checkpoint
     * @return what is wrong, in plain words
     */
    public static List<String> run(
            int node, Statement.Checkpoint checkpoint, LongFunction<Bytes> pages, Consumer<AuditEntry> reader) {
        LogCheck check = new LogCheck(node, checkpoint, reader);
        check.walk(pages);
        return check.findings;
    }

    private void walk(LongFunction<Bytes> pages) {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        long offset = 0;
        while (!isDone()) {
            byte[] page = pages.apply(offset).toArray();
            if (page.length == 0) {
                break;
            }
            offset += page.length;
            for (int i = 0; i < page.length && !isDone(); i++) {
                if (page[i] == '\n' || line.size() == AuditLog.LONGEST_LINE) {
                    take(line.toByteArray());
                    line.reset();
                } else {
                    line.write(page[i]);
                }
            }
        }
        if (!isDone()) {
            report("the log is cut off after entry %d, but the node signed for %d", index, checkpoint.entries());
        } else if (lastWasReadable && !head.equals(checkpoint.head())) {
            report(
                    "the log does not end in the entry that the node signed for: entry %d or an earlier one was edited",
                    index);
        }
    }

    private boolean isDone() {
        return index >= checkpoint.entries();
    }

    private void take(byte[] line) {
        AuditEntry entry;
        try {
            entry = AuditEntry.parse(line);
        } catch (CosealException e) {
            report("entry %d was edited, and cannot be read", ++index);
            lastWasReadable = false;
            return;
        }
        if (entry.index() > index + 1) {
            report("entries %d to %d were removed", index + 1, entry.index() - 1);
        } else if (entry.index() <= index) {
            report("entry %d appears again after entry %d", entry.index(), index);
        } else if (lastWasReadable && !entry.previous().equals(head)) {
            report("entry %d was edited: the next does not hold its hash", index);
        }
        index = entry.index();
        head = AuditEntry.hash(line);
        lastWasReadable = true;
        reader.accept(entry);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void report(String format, Object... values) {
        findings.add("node " + node + ": " + String.format(format, values));
    }
}
