package io.coseal.mpc.node;

import io.coseal.mpc.policy.PolicyCheck;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Documents;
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
    private record Stored(int version, Signed approval) {}

    /** @param check empty while the key has no policy */
    record InForce(Signed approval, long sequence, Optional<PolicyCheck> check) {}

    private final Path folder;
    private final Roster roster;
    private final Map<Bytes, InForce> byTranscript = new HashMap<>();

    Policies(Path folder, Roster roster) {
        this.folder = folder;
        this.roster = roster;
    }

    synchronized InForce of(ShareStore.Stored stored) {
        KeyRecord key = stored.key();
        return byTranscript.computeIfAbsent(key.transcript(), transcript -> {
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
        InForce next = read(key, approval);
        Documents.write(fileOf(key), new Stored(Documents.VERSION, approval));
        byTranscript.put(key.transcript(), next);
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
