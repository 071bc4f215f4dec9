package io.coseal.mpc.node;

import io.coseal.mpc.audit.AuditLog;
import io.coseal.wire.Documents;
import io.coseal.wire.FormatVersion;
import io.coseal.wire.Proposal;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;

/** Each key's standing approval for refreshes. A later one withdraws it. */
final class Schedules {
    @FormatVersion(1)
    private record Stored(Signed approval) {}

    private final Path folder;
    private final Roster roster;
    private final AuditLog audit;

    Schedules(Path folder, Roster roster, AuditLog audit) {
        this.audit = audit;
        this.folder = folder;
        this.roster = roster;
    }

    /** Gives the proposal, if it is the schedule in force or a later one. */
    synchronized Proposal accept(String key, Signed approval) {
        Path file = folder.resolve(key.toLowerCase(Locale.ROOT) + ".json");
        Optional<Signed> current =
                Files.exists(file) ? Optional.of(Documents.read(file, Stored.class).approval) : Optional.empty();
        if (current.filter(held -> held.statement().equals(approval.statement()))
                .isPresent()) {
            return approval.unverified(Proposal.class);
        }
        Proposal proposal = roster.standing(approval);
        if (!proposal.key().equals(Optional.of(key))
                || current.filter(held -> held.unverified(Proposal.class).sequence() >= proposal.sequence())
                        .isPresent()) {
            throw Administration.overtaken();
        }
        audit.append(Administration.event(roster, approval));
        Documents.write(file, new Stored(roster.smallestForm(approval)));
        return proposal;
    }
}
