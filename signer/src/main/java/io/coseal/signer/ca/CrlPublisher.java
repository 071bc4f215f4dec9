package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.SigningCoordinator;
import io.coseal.signer.nodes.SittingRequests;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.SittingRepository;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.x509.Der;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.cert.X509CertificateHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Each CA's one full CRL. */
public final class CrlPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(CrlPublisher.class);

    private record Snapshot(long number, long revision, Instant time, List<CertificateRepository.Revoked> entries) {}

    private final Database database;
    private final CaRepository table;
    private final CertificateRepository certificates;
    private final CaRegistry authorities;
    private final SigningCoordinator coordinator;
    private final SittingRequests sittings;
    private final Supplier<Profiles> profiles;
    private final Map<String, ReentrantLock> making = new ConcurrentHashMap<>();

    public CrlPublisher(
            Database database,
            CaRegistry authorities,
            SigningCoordinator coordinator,
            SittingRequests sittings,
            Supplier<Profiles> profiles) {
        this.sittings = sittings;
        this.database = database;
        this.table = new CaRepository(database);
        this.certificates = new CertificateRepository(database);
        this.authorities = authorities;
        this.coordinator = coordinator;
        this.profiles = profiles;
    }

    /** A CRL that lists every revocation so far. */
    public Bytes current(String ca) {
        CaApi.Authority authority = authorities.get(ca);
        ReentrantLock lock = lockOf(ca);
        lock.lock();
        try {
            Optional<CaRepository.StoredCrl> complete = table.crl(ca).filter(crl -> isComplete(ca, crl));
            if (authorities.isInCustody(authority)
                    && complete.filter(CrlPublisher::isInFirstHalf).isEmpty()) {
                throw sittings.ask("crl " + ca + " " + table.revision(ca), () -> draft(authority));
            }
            if (complete.isEmpty()) {
                reissue(authority);
            }
        } finally {
            lock.unlock();
        }
        return table.crlBytes(ca);
    }

    /** For the public, who get the last CRL rather than none when the nodes cannot sign a newer one. */
    public Bytes latest(String ca) {
        CaApi.Authority authority = authorities.get(ca);
        Optional<CaRepository.StoredCrl> stored = table.crl(ca);
        if (authorities.isInCustody(authority)) {
            return stored.map(crl -> table.crlBytes(ca))
                    .orElseThrow(() -> Problem.NOT_FOUND.because(
                            "the custodians of CA " + ca + " have signed no CRL yet. Ask them with 'coseal crl'."));
        }
        if (stored.isPresent() && (isComplete(ca, stored.get()) || lockOf(ca).isLocked())) {
            return table.crlBytes(ca);
        }
        try {
            return current(authority.name());
        } catch (CosealException e) {
            LOG.warn("The CRL of {} is out of date: {}", ca, e.getMessage());
            return stored.map(crl -> table.crlBytes(ca)).orElseThrow(() -> e);
        }
    }

    void reissueIfDue(CaApi.Authority authority) {
        String ca = authority.name();
        Duration interval = Duration.ofSeconds(profiles.get().crlReissueSeconds());
        Predicate<CaRepository.StoredCrl> young =
                crl -> crl.thisUpdate().plus(interval).isAfter(Instant.now()) && isInFirstHalf(crl);
        ReentrantLock lock = lockOf(ca);
        lock.lock();
        try {
            if (table.crl(ca).filter(crl -> isComplete(ca, crl)).filter(young).isEmpty()) {
                reissue(authority);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Makes a new CRL, whether or not anything has changed. */
    public void reissue(CaApi.Authority authority) {
        SittingRequests.Request draft = draft(authority);
        complete(
                (SittingRepository.ForCrl) draft.errand(),
                Bytes.of(draft.order().message()),
                coordinator.sign(draft.order()));
    }

    public void complete(SittingRepository.ForCrl made, Bytes toBeSigned, Bytes signature) {
        Algorithm algorithm =
                authorities.keyOf(authorities.get(made.ca())).spec().algorithm();
        table.putCrl(made.ca(), made.crl(), Certificates.join(toBeSigned, algorithm, signature));
    }

    /** Custodians are asked as seldom as their policy allows. */
    private SittingRequests.Request draft(CaApi.Authority authority) {
        String ca = authority.name();
        X509CertificateHolder issuer = authority.certificate();
        KeyRecord key = authorities.keyOf(authority);
        Duration validity = Duration.ofHours(Math.min(
                authorities.isInCustody(authority)
                        ? Long.MAX_VALUE
                        : profiles.get().crlValidHours(),
                24L
                        * authorities
                                .policyOf(authority)
                                .map(Policy::longestStatusDays)
                                .orElse(1)));
        // RFC 5280 §3.3: an entry stays until it has been on one CRL after its certificate expired.
        Instant lastIssue =
                table.crl(ca).map(CaRepository.StoredCrl::thisUpdate).orElse(Instant.EPOCH);
        // The number is spent before the nodes see it, so that a crash cannot make two CRLs with one number.
        Snapshot snapshot = database.durably(() -> new Snapshot(
                table.nextCrlNumber(ca),
                table.revision(ca),
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                certificates.revoked(ca, lastIssue.minus(validity))));
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(key.spec().algorithm().identifier());
        list.setIssuer(issuer.getSubject());
        list.setThisUpdate(CertificateBuilder.time(snapshot.time));
        list.setNextUpdate(CertificateBuilder.time(snapshot.time.plus(validity)));
        snapshot.entries.forEach(entry -> list.addCRLEntry(
                new ASN1Integer(entry.serial()),
                CertificateBuilder.time(entry.time()),
                entry.reason().code()));
        list.setExtensions(new Extensions(new Extension[] {
            CertificateBuilder.authorityKeyIdentifier(issuer),
            Certificates.extension(Extension.cRLNumber, false, new CRLNumber(BigInteger.valueOf(snapshot.number)))
        }));
        return new SittingRequests.Request(
                coordinator.order(key, Der.encode(list.generateTBSCertList()), Optional.empty()),
                new SittingRepository.ForCrl(
                        ca,
                        new CaRepository.StoredCrl(
                                snapshot.number, snapshot.revision, snapshot.time, snapshot.time.plus(validity))));
    }

    private static boolean isInFirstHalf(CaRepository.StoredCrl crl) {
        return crl.thisUpdate()
                .plus(Duration.between(crl.thisUpdate(), crl.nextUpdate()).dividedBy(2))
                .isAfter(Instant.now());
    }

    private boolean isComplete(String ca, CaRepository.StoredCrl crl) {
        return crl.revision() == table.revision(ca) && crl.nextUpdate().isAfter(Instant.now());
    }

    private ReentrantLock lockOf(String ca) {
        return making.computeIfAbsent(ca, name -> new ReentrantLock());
    }
}
