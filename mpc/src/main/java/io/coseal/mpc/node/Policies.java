package io.coseal.mpc.node;

import io.coseal.mpc.policy.PolicyCheck;
import io.coseal.wire.CosealException;
import io.coseal.wire.Documents;
import io.coseal.wire.FormatVersion;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.Proposal;
import io.coseal.wire.Roster;
import io.coseal.wire.Signed;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The policy in force for each {@code ca} key. On disk it is the approval that set it, so an edit shows. */
final class Policies {
    @FormatVersion(1)
    record Stored(Signed approval) {}

    /** @param check empty while the key has no policy */
    record InForce(Signed approval, long sequence, Optional<PolicyCheck> check) {}

    private final Path folder;
    private final Roster roster;
    private final Map<String, InForce> byName = new HashMap<>();

    Policies(Path folder, Roster roster) {
        this.folder = folder;
        this.roster = roster;
    }

    synchronized InForce of(ShareStore.Stored stored) {
        KeyRecord key = stored.key();
        return byName.computeIfAbsent(key.name(), name -> {
            Path file = fileOf(key);
            Signed approval = Files.exists(file) ? Documents.read(file, Stored.class).approval : stored.charter();
            try {
                return read(key, approval);
            } catch (CosealException e) {
                throw Problem.INTERNAL.because(
                        file + " is damaged (" + e.getMessage() + "). Restore it from a backup.", e);
            }
        });
    }

    synchronized void replace(KeyRecord key, Signed approval) {
        InForce next = read(key, roster.smallestForm(approval));
        Documents.write(fileOf(key), new Stored(next.approval));
        byName.put(key.name(), next);
    }

    /** Stores the terms that come with a new epoch, unless this node knows later ones. */
    synchronized void adopt(KeyRecord key, Optional<ShareStore.Stored> held, Signed terms) {
        long sequence = read(key, terms).sequence;
        replace(
                key,
                held.map(this::of)
                        .filter(own -> own.sequence > sequence)
                        .map(InForce::approval)
                        .orElse(terms));
    }

    private InForce read(KeyRecord key, Signed approval) {
        Proposal proposal = roster.approvedOnce(approval);
        if (!proposal.key().equals(Optional.of(key.name()))) {
            throw Problem.REFUSED.because("the policy is another key's");
        }
        return new InForce(
                approval, proposal.sequence(), proposal.policy().map(policy -> new PolicyCheck(key, policy)));
    }

    private Path fileOf(KeyRecord key) {
        return folder.resolve(key.name().toLowerCase(Locale.ROOT) + ".json");
    }
}
