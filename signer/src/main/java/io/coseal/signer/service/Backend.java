package io.coseal.signer.service;

import io.coseal.signer.ca.Authorities;
import io.coseal.signer.ca.Crls;
import io.coseal.signer.ca.Issuer;
import io.coseal.signer.ca.Ocsp;
import io.coseal.signer.ca.Responders;
import io.coseal.signer.ca.Upkeep;
import io.coseal.signer.nodes.Clerk;
import io.coseal.signer.nodes.Coordinator;
import io.coseal.signer.nodes.Epochs;
import io.coseal.signer.nodes.Installations;
import io.coseal.signer.nodes.Keys;
import io.coseal.signer.nodes.Monitor;
import io.coseal.signer.nodes.NodeLinks;
import io.coseal.signer.nodes.Sittings;
import io.coseal.signer.store.AuthorityTable;
import io.coseal.signer.store.CertificateTable;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.KeyTable;
import io.coseal.signer.store.SittingTable;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Roster;
import io.coseal.wire.Seat;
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
    private final NodeLinks links;
    private final Keys keys;
    private final Coordinator coordinator;
    private final Authorities authorities;
    private final Issuer issuer;
    private final Crls crls;
    private final Ocsp ocsp;
    private final Upkeep upkeep;
    private final Approvals approvals;
    private final Epochs epochs;
    private final Sittings sittings;
    private final Clerk clerk;
    private final Monitor monitor;
    private final Metrics metrics;
    private final ScheduledExecutorService chores =
            Executors.newScheduledThreadPool(4, new DefaultThreadFactory("chores", true));

    @SuppressWarnings("FutureReturnValueIgnored") // A chore logs its own failure.
    public Backend(ServiceFolder folder, Seat seat) {
        ServiceFolder.Settings settings = folder.settings();
        roster = seat.roster();
        Path profilesFile = folder.path().resolve(settings.profiles()).normalize();
        Profiles.read(profilesFile);
        Supplier<Profiles> profiles = () -> readProfiles(profilesFile);
        database = settings.database().map(Database::postgres).orElseGet(() -> Database.embedded(folder.records()));
        AuthorityTable authorityTable = new AuthorityTable(database);
        KeyTable keyTable = new KeyTable(database);
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        links = new NodeLinks(seat);
        monitor = new Monitor(links);
        keys = new Keys(links, roster, keyTable);
        epochs = new Epochs(links, roster, keys, keyTable);
        SittingTable sittingTable = new SittingTable(database);
        sittings = new Sittings(links, roster, keys, sittingTable);
        coordinator = new Coordinator(links, seat, keys::get, sittings, registry);
        authorities = new Authorities(authorityTable, keys, new Installations(links));
        issuer = new Issuer(authorities, new CertificateTable(database), coordinator, profiles, settings.publicUrl());
        crls = new Crls(database, authorities, coordinator, sittings, profiles);
        Responders responders = new Responders(authorityTable, authorities, issuer, profiles, seat.sealingKey());
        ocsp = new Ocsp(database, responders, profiles);
        upkeep = new Upkeep(authorities, responders, crls);
        approvals = new Approvals(this);
        clerk = new Clerk(links, roster, keys, sittingTable, new Errands(approvals, crls));
        metrics = new Metrics(this, registry);
        // With all nodes each time, since one that is behind needs others to vouch for what it missed.
        AtomicBoolean queued = new AtomicBoolean();
        links.dial(connected -> {
            if (!queued.getAndSet(true)) {
                chores.execute(logging(() -> {
                    queued.set(false);
                    links.syncRoster(roster.history());
                    keys.catchUp();
                    authorities.repeatInstallations();
                    upkeep.forgetFailures();
                }));
            }
        });
        Stream.<Runnable>of(upkeep::run, epochs::refreshDue, clerk::tend)
                .forEach(chore -> chores.scheduleWithFixedDelay(
                        logging(chore), UPKEEP_SECONDS, UPKEEP_SECONDS, TimeUnit.SECONDS));
    }

    public Roster roster() {
        return roster;
    }

    public Database database() {
        return database;
    }

    public NodeLinks links() {
        return links;
    }

    public Keys keys() {
        return keys;
    }

    public Coordinator coordinator() {
        return coordinator;
    }

    public Authorities authorities() {
        return authorities;
    }

    public Issuer issuer() {
        return issuer;
    }

    public Crls crls() {
        return crls;
    }

    public Ocsp ocsp() {
        return ocsp;
    }

    public Upkeep upkeep() {
        return upkeep;
    }

    public Epochs epochs() {
        return epochs;
    }

    Sittings sittings() {
        return sittings;
    }

    public Clerk clerk() {
        return clerk;
    }

    public Monitor monitor() {
        return monitor;
    }

    public Metrics metrics() {
        return metrics;
    }

    public Approvals approvals() {
        return approvals;
    }

    /** Chores are not interrupted, as that would close H2's file under them. */
    @Override
    public void close() {
        links.close();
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
