package io.coseal.signer.ca;

import static java.util.Objects.requireNonNull;

import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository.StoredCrl;
import io.coseal.signer.store.CrlSeries;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * The certificates and CRLs that the public gets. It only reads. All readers share one copy of each, which stands in while
 * the database fails.
 */
@Component
public final class Publications {
    private static final Logger LOG = LoggerFactory.getLogger(Publications.class);

    /** A revocation is on a new CRL within this time, if all is well. */
    private static final Duration RENEWAL_TIME = Duration.ofSeconds(4);

    private static final Duration POLL = Duration.ofMillis(50);

    /**
     * @param der shared, so no one may change it
     * @param current whether it is valid, and lists every revocation
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Crl(StoredCrl about, byte[] der, String fingerprint, boolean current) {}

    /** @param renewalDue when the next CRL should be there, if this one is not current */
    private record Copy(CaGeneration issuer, Optional<Crl> crl, Optional<Deadline> renewalDue) {
        boolean expectsRenewal() {
            return renewalDue.filter(due -> !due.hasPassed()).isPresent();
        }
    }

    private final Map<String, Copy> copies = new ConcurrentHashMap<>();
    private final Semaphore waiting = new Semaphore(2);
    private final CaRegistry cas;
    private final CrlPublisher publisher;
    private final Duration renewalTime;

    @Autowired
    public Publications(CaRegistry cas, CrlPublisher publisher) {
        this(cas, publisher, RENEWAL_TIME);
    }

    Publications(CaRegistry cas, CrlPublisher publisher, Duration renewalTime) {
        this.cas = cas;
        this.publisher = publisher;
        this.renewalTime = renewalTime;
    }

    public Bytes certificate(String address) {
        return Certificates.encode(latest(address).issuer.certificate());
    }

    /** Just after a revocation, a few readers wait for the CRL that lists it. Any others get the last one. */
    public Crl crl(String address) {
        Copy copy = latest(address);
        if (copy.expectsRenewal() && waiting.tryAcquire()) {
            try {
                Optional<Crl> outdated = copy.crl;
                while (copy.expectsRenewal() && copy.crl.equals(outdated)) {
                    Pause.of(POLL);
                    copy = latest(address);
                }
            } finally {
                waiting.release();
            }
        }
        CaGeneration issuer = copy.issuer;
        return copy.crl.orElseThrow(() -> noCrl(issuer));
    }

    /** So that there are recent copies when the database fails. */
    @Scheduled(initialDelay = 2000, fixedDelay = 5000)
    void refresh() {
        for (CaGeneration issuer : cas.record().isCaughtUp() ? cas.certified() : List.<CaGeneration>of()) {
            try {
                latest(issuer.address());
            } catch (CosealException e) {
                LOG.warn("Could not read the CRL of {}: {}", issuer.address(), e.getMessage());
            }
        }
    }

    private Copy latest(String address) {
        cas.record().awaitCaughtUp();
        try {
            CrlSeries series = cas.seriesAt(address);
            return requireNonNull(copies.compute(address, (any, old) -> read(series, Optional.ofNullable(old))));
        } catch (DataAccessException | CosealException e) {
            if (e instanceof CosealException known && known.problem() == Problem.NOT_FOUND) {
                copies.remove(address);
            }
            return Optional.ofNullable(copies.get(address)).orElseThrow(() -> e);
        }
    }

    private Copy read(CrlSeries series, Optional<Copy> old) {
        CaGeneration issuer = series.issuer();
        Optional<StoredCrl> stored = cas.repository().crl(issuer.key(), series.partition());
        Optional<Copy> same = old.filter(copy -> copy.crl.map(Crl::about).equals(stored));
        boolean current =
                stored.filter(about -> publisher.isCurrent(series, about)).isPresent();
        Optional<Crl> crl = same.flatMap(Copy::crl)
                .map(held -> new Crl(held.about, held.der, held.fingerprint, current))
                .or(() -> stored.map(about -> load(series, about, current)));
        if (current) {
            return new Copy(issuer, crl, Optional.empty());
        }
        Deadline due = same.flatMap(Copy::renewalDue)
                .orElseGet(() -> Deadline.after(isRenewed(issuer) ? renewalTime : Duration.ZERO));
        return new Copy(issuer, crl, Optional.of(due));
    }

    private Crl load(CrlSeries series, StoredCrl about, boolean current) {
        Bytes der = cas.repository()
                .crlBytes(series.issuer().key(), series.partition())
                .orElseThrow();
        return new Crl(about, der.toArray(), der.fingerprint(), current);
    }

    /** A key whose row is damaged signs nothing, but its last CRL is still good. */
    private boolean isRenewed(CaGeneration issuer) {
        try {
            return cas.isInService(issuer) && !cas.signerOf(issuer).isOffline();
        } catch (CosealException e) {
            return false;
        }
    }

    private CosealException noCrl(CaGeneration issuer) {
        if (!issuer.isCertified()) {
            return Problem.CONFLICT.because("CA " + issuer.ca() + " has no certificate yet, and so no CRL");
        }
        return cas.signerOf(issuer).isOffline()
                ? Problem.NOT_FOUND.because(
                        "the custodians of CA " + issuer.ca() + " have signed no CRL yet. Ask them with 'coseal crl'.")
                : Problem.UNAVAILABLE.because("CA " + issuer.ca() + " has signed no CRL yet. Try again later.");
    }
}
