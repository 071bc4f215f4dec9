package io.coseal.signer.record;

import io.coseal.node.record.Bucket;
import io.coseal.node.record.Entry;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.EntryRepository;
import io.coseal.signer.store.KeyRepository;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Rebuilds a service's database from the nodes, while the service is stopped. */
public final class ServiceRecovery {
    private static final Duration CONNECT_TIME = Duration.ofSeconds(6);

    private static final int MOST_ROUNDS = 5;

    /** @param passedOver how many entries did not verify */
    public record Report(
            List<Integer> nodesRead, long passedOver, int keys, int cas, long certificates, long revocations) {}

    private ServiceRecovery() {}

    public static Report run(ServiceFolder folder, LocalIdentity local, Clock clock) {
        try (Database database = Database.of(folder);
                NodeClient nodes = new NodeClient(local)) {
            Roster roster = local.roster();
            connect(nodes, roster);
            KeyRepository keyRows = new KeyRepository(database, clock);
            KeyRegistry keys = new KeyRegistry(nodes, roster, keyRows, clock);
            EntryRepository entries = new EntryRepository(database, new CertificateRepository(database, clock));
            CaRepository cas = new CaRepository(database);
            RevocationRepository revocations = new RevocationRepository(database);
            RecordImporter importer = new RecordImporter(
                    roster, entries, keyRows, cas, revocations, new SettingRepository(database, roster), clock);
            EntryMaker maker = new EntryMaker(local, nodes, keys, entries, cas, revocations, clock);
            RecordSync sync = new RecordSync(nodes, keys, importer, maker, clock);
            RecordSync.Round round = sync.run(/* withKeys= */ true);
            for (int tries = 1;
                    tries < MOST_ROUNDS && round.more() && !round.read().containsAll(nodes.up());
                    tries++) {
                round = sync.run(/* withKeys= */ false);
            }
            if (round.read().isEmpty()) {
                throw Problem.UNAVAILABLE.because("no node gave its record. Start the nodes, and see their logs.");
            }
            maker.reconcileRevocations();
            List<String> names =
                    cas.all().stream().map(CaGeneration::ca).distinct().toList();
            return new Report(
                    round.read(),
                    round.passedOver(),
                    keys.all().size(),
                    names.size(),
                    Bucket.ALL.stream()
                            .filter(bucket -> bucket.kind() == Entry.Kind.CERTIFICATE)
                            .mapToLong(bucket -> entries.ids(bucket).size())
                            .sum(),
                    names.stream().mapToLong(ca -> revocations.all(ca).size()).sum());
        } catch (DataAccessException | TransactionException e) {
            throw Problem.UNAVAILABLE.because(
                    "cannot write to the database: "
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage(),
                    e);
        }
    }

    /** A restored folder may have an old roster, which lacks some of the nodes. */
    private static void connect(NodeClient nodes, Roster roster) {
        nodes.dial(() -> {});
        int generation;
        do {
            generation = roster.generation();
            Deadline end = Deadline.after(CONNECT_TIME);
            while (!nodes.up().containsAll(roster.nodeIds()) && !end.hasPassed()) {
                Pause.of(Duration.ofMillis(100));
            }
            nodes.syncRoster(roster.history());
        } while (generation != roster.generation());
    }
}
