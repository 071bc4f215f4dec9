package io.coseal.node.store;

import io.coseal.node.audit.AuditEvent;
import io.coseal.node.audit.AuditLog;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** Each key's standing approval for refreshes. A later one withdraws it. */
public record RefreshScheduleStore(Path folder, Roster roster, AuditLog audit) {
    @FormatVersion(1)
    private record Stored(Signed approval) {}

    /** Gives the proposal, if it is the schedule in force or a later one. */
    public synchronized Proposal accept(String key, Signed approval) {
        Optional<Signed> current = find(key);
        if (current.filter(held -> held.saysTheSameAs(approval)).isPresent()) {
            return approval.unverified(Proposal.class);
        }
        Proposal proposal = roster.standing(approval);
        if (!proposal.key().equals(Optional.of(key))
                || current.filter(held -> held.unverified(Proposal.class).sequence() >= proposal.sequence())
                        .isPresent()) {
            throw Proposal.overtaken();
        }
        audit.append(AuditEvent.administered(roster, approval));
        DurableFiles.write(fileOf(key), new Stored(roster.smallestForm(approval)));
        return proposal;
    }

    public synchronized Optional<Signed> find(String key) {
        return Optional.of(fileOf(key))
                .filter(Files::exists)
                .map(file -> DurableFiles.read(file, Stored.class).approval);
    }

    private Path fileOf(String key) {
        return folder.resolve(key.toLowerCase(Locale.ROOT) + ".json");
    }
}
