package io.coseal.node.store;

import io.coseal.node.policy.PolicyCheck;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The policy in force for each {@code ca} key. On disk it is the approval that set it, so an edit shows. */
public final class PolicyStore {
    @FormatVersion(1)
    public record Stored(Signed approval) {}

    /** @param check empty while the key has no policy */
    public record InForce(Signed approval, long sequence, Optional<PolicyCheck> check) {}

    private final Path folder;
    private final Roster roster;
    private final Clock clock;
    private final Map<String, InForce> byName = new HashMap<>();

    public PolicyStore(Path folder, Roster roster, Clock clock) {
        this.clock = clock;
        this.folder = folder;
        this.roster = roster;
    }

    public synchronized InForce of(ShareStore.Stored stored) {
        KeyRecord key = stored.key();
        return byName.computeIfAbsent(key.name(), name -> {
            Path file = fileOf(key);
            Signed approval = Files.exists(file) ? DurableFiles.read(file, Stored.class).approval : stored.charter();
            try {
                return read(key, approval);
            } catch (CosealException e) {
                throw Problem.INTERNAL.because(
                        file + " is damaged (" + e.getMessage() + "). Restore it from a backup.", e);
            }
        });
    }

    public synchronized void replace(KeyRecord key, Signed approval) {
        InForce next = read(key, roster.smallestForm(approval));
        DurableFiles.write(fileOf(key), new Stored(next.approval));
        byName.put(key.name(), next);
    }

    /** Stores the terms that come with a new epoch, unless this node knows later ones. */
    public synchronized void adopt(KeyRecord key, Optional<ShareStore.Stored> held, Signed terms) {
        long sequence = read(key, terms).sequence;
        Optional<InForce> later = held.map(this::of).filter(own -> own.sequence > sequence);
        replace(key, later.map(InForce::approval).orElse(terms));
    }

    private InForce read(KeyRecord key, Signed approval) {
        Proposal proposal = roster.approvedOnce(approval);
        if (!proposal.key().equals(Optional.of(key.name()))) {
            throw Problem.REFUSED.because("the policy is another key's");
        }
        return new InForce(
                approval, proposal.sequence(), proposal.policy().map(policy -> new PolicyCheck(key, policy, clock)));
    }

    private Path fileOf(KeyRecord key) {
        return folder.resolve(key.name().toLowerCase(Locale.ROOT) + ".json");
    }
}
