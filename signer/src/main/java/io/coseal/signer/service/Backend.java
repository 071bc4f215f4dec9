package io.coseal.signer.service;

import io.coseal.signer.approval.ApprovalService;
import io.coseal.signer.approval.SittingFollowUp;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.IssuanceService;
import io.coseal.signer.ca.OcspResponder;
import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.ca.ResponderKeys;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.nodes.ClusterMonitor;
import io.coseal.signer.nodes.InstallationRelay;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.ReshareCoordinator;
import io.coseal.signer.nodes.SigningCoordinator;
import io.coseal.signer.nodes.SittingCoordinator;
import io.coseal.signer.nodes.SittingRequests;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.KeyRepository;
import io.coseal.signer.store.SittingRepository;
import io.coseal.signer.web.MetricsCollector;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.roster.Roster;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.file.Path;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All of a running service that is not HTTP. */
public final class Backend implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Backend.class);
    private static final long UPKEEP_SECONDS = 2;

    private final Roster roster;
    private final Database database;
    private final NodeClient client;
    private final KeyRegistry keys;
    private final SigningCoordinator coordinator;
    private final CaRegistry authorities;
    private final IssuanceService issuer;
    private final CrlPublisher crls;
    private final OcspResponder ocsp;
    private final RenewalScheduler upkeep;
    private final ApprovalService approvals;
    private final ReshareCoordinator epochs;
    private final SittingRequests sittings;
    private final SittingCoordinator clerk;
    private final ClusterMonitor monitor;
    private final MetricsCollector metrics;
    private final ScheduledExecutorService chores =
            Executors.newScheduledThreadPool(4, new DefaultThreadFactory("chores", true));

    @SuppressWarnings("FutureReturnValueIgnored") // A chore logs its own failure.
    public Backend(ServiceFolder folder, LocalIdentity local) {
        ServiceFolder.Settings settings = folder.settings();
        roster = local.roster();
        Path profilesFile = folder.path().resolve(settings.profiles()).normalize();
        Profiles.read(profilesFile);
        Supplier<Profiles> profiles = () -> readProfiles(profilesFile);
        database = settings.database().map(Database::postgres).orElseGet(() -> Database.embedded(folder.records()));
        CaRepository authorityTable = new CaRepository(database);
        KeyRepository keyTable = new KeyRepository(database);
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        client = new NodeClient(local);
        monitor = new ClusterMonitor(client);
        keys = new KeyRegistry(client, roster, keyTable);
        epochs = new ReshareCoordinator(client, roster, keys, keyTable);
        SittingRepository sittingTable = new SittingRepository(database);
        sittings = new SittingRequests(client, roster, keys, sittingTable);
        coordinator = new SigningCoordinator(client, local, keys::get, sittings, registry);
        authorities = new CaRegistry(authorityTable, keys, new InstallationRelay(client));
        issuer = new IssuanceService(
                authorities, new CertificateRepository(database), coordinator, profiles, settings.publicUrl());
        crls = new CrlPublisher(database, authorities, coordinator, sittings, profiles);
        ResponderKeys responders = new ResponderKeys(authorityTable, authorities, issuer, profiles, local.sealingKey());
        ocsp = new OcspResponder(database, responders, profiles);
        upkeep = new RenewalScheduler(authorities, responders, crls);
        approvals = new ApprovalService(this);
        clerk = new SittingCoordinator(client, roster, keys, sittingTable, new SittingFollowUp(approvals, crls));
        metrics = new MetricsCollector(this, registry);
        // With all nodes each time, since one that is behind needs others to vouch for what it missed.
        AtomicBoolean queued = new AtomicBoolean();
        client.dial(connected -> {
            if (!queued.getAndSet(true)) {
                chores.execute(logging(() -> {
                    queued.set(false);
                    client.syncRoster(roster.history());
                    keys.catchUp();
                    authorities.repeatInstallations();
                    upkeep.forgetFailures();
                }));
            }
        });
        Stream.<Runnable>of(upkeep::run, epochs::refreshDue, clerk::advanceAll)
                .forEach(chore -> chores.scheduleWithFixedDelay(
                        logging(chore), UPKEEP_SECONDS, UPKEEP_SECONDS, TimeUnit.SECONDS));
    }

    public Roster roster() {
        return roster;
    }

    public Database database() {
        return database;
    }

    public NodeClient links() {
        return client;
    }

    public KeyRegistry keys() {
        return keys;
    }

    public SigningCoordinator coordinator() {
        return coordinator;
    }

    public CaRegistry authorities() {
        return authorities;
    }

    public IssuanceService issuer() {
        return issuer;
    }

    public CrlPublisher crls() {
        return crls;
    }

    public OcspResponder ocsp() {
        return ocsp;
    }

    public RenewalScheduler upkeep() {
        return upkeep;
    }

    public ReshareCoordinator epochs() {
        return epochs;
    }

    public SittingRequests sittings() {
        return sittings;
    }

    public SittingCoordinator clerk() {
        return clerk;
    }

    public ClusterMonitor monitor() {
        return monitor;
    }

    public MetricsCollector metrics() {
        return metrics;
    }

    public ApprovalService approvals() {
        return approvals;
    }

    /** Chores are not interrupted, as that would close H2's file under them. */
    @Override
    public void close() {
        client.close();
        chores.shutdown();
        try {
            chores.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        database.close();
    }

    /** Read each time, so that an edit needs no restart. A fault in it is the service's, not the caller's. */
    private static Profiles readProfiles(Path file) {
        try {
            return Profiles.read(file);
        } catch (CosealException e) {
            throw Problem.INTERNAL.because(e.getMessage(), e);
        }
    }

    private static Runnable logging(Runnable chore) {
        return () -> {
            try {
                chore.run();
            } catch (CosealException e) {
                LOG.warn("A background task failed: {}", e.getMessage());
            } catch (RuntimeException e) {
                LOG.error("A background task failed", e);
            }
        };
    }
}
