package io.coseal.signer.ca;

import io.coseal.mpc.policy.Der;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.Coordinator;
import io.coseal.signer.nodes.Sittings;
import io.coseal.signer.store.AuthorityTable;
import io.coseal.signer.store.CertificateTable;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.SittingTable;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Drafter;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Algorithm;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Policy;
import io.coseal.wire.Problem;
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
public final class Crls {
    private static final Logger LOG = LoggerFactory.getLogger(Crls.class);

    private record Snapshot(long number, long revision, Instant time, List<CertificateTable.Revoked> entries) {}

    private final Database database;
    private final AuthorityTable table;
    private final CertificateTable certificates;
    private final Authorities authorities;
    private final Coordinator coordinator;
    private final Sittings sittings;
    private final Supplier<Profiles> profiles;
    private final Map<String, ReentrantLock> making = new ConcurrentHashMap<>();

    public Crls(
            Database database,
            Authorities authorities,
            Coordinator coordinator,
            Sittings sittings,
            Supplier<Profiles> profiles) {
        this.sittings = sittings;
        this.database = database;
        this.table = new AuthorityTable(database);
        this.certificates = new CertificateTable(database);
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
            Optional<AuthorityTable.StoredCrl> complete = table.crl(ca).filter(crl -> isComplete(ca, crl));
            if (authorities.isInCustody(authority)
                    && complete.filter(Crls::isInFirstHalf).isEmpty()) {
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
        Optional<AuthorityTable.StoredCrl> stored = table.crl(ca);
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
        Predicate<AuthorityTable.StoredCrl> young =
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
        Sittings.Request draft = draft(authority);
        complete(
                (SittingTable.ForCrl) draft.errand(),
                Bytes.of(draft.order().message()),
                coordinator.sign(draft.order()));
    }

    public void complete(SittingTable.ForCrl made, Bytes toBeSigned, Bytes signature) {
        Algorithm algorithm =
                authorities.keyOf(authorities.get(made.ca())).spec().algorithm();
        table.putCrl(made.ca(), made.crl(), Certificates.join(toBeSigned, algorithm, signature));
    }

    /** Custodians are asked as seldom as their policy allows. */
    private Sittings.Request draft(CaApi.Authority authority) {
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
                table.crl(ca).map(AuthorityTable.StoredCrl::thisUpdate).orElse(Instant.EPOCH);
        // The number is spent before the nodes see it, so that a crash cannot make two CRLs with one number.
        Snapshot snapshot = database.durably(() -> new Snapshot(
                table.nextCrlNumber(ca),
                table.revision(ca),
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                certificates.revoked(ca, lastIssue.minus(validity))));
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(key.spec().algorithm().identifier());
        list.setIssuer(issuer.getSubject());
        list.setThisUpdate(Drafter.time(snapshot.time));
        list.setNextUpdate(Drafter.time(snapshot.time.plus(validity)));
        snapshot.entries.forEach(entry -> list.addCRLEntry(
                new ASN1Integer(entry.serial()),
                Drafter.time(entry.time()),
                entry.reason().code()));
        list.setExtensions(new Extensions(new Extension[] {
            Drafter.authorityKeyIdentifier(issuer),
            Certificates.extension(Extension.cRLNumber, false, new CRLNumber(BigInteger.valueOf(snapshot.number)))
        }));
        return new Sittings.Request(
                coordinator.order(key, Der.encode(list.generateTBSCertList()), Optional.empty()),
                new SittingTable.ForCrl(
                        ca,
                        new AuthorityTable.StoredCrl(
                                snapshot.number, snapshot.revision, snapshot.time, snapshot.time.plus(validity))));
    }

    private static boolean isInFirstHalf(AuthorityTable.StoredCrl crl) {
        return crl.thisUpdate()
                .plus(Duration.between(crl.thisUpdate(), crl.nextUpdate()).dividedBy(2))
                .isAfter(Instant.now());
    }

    private boolean isComplete(String ca, AuthorityTable.StoredCrl crl) {
        return crl.revision() == table.revision(ca) && crl.nextUpdate().isAfter(Instant.now());
    }

    private ReentrantLock lockOf(String ca) {
        return making.computeIfAbsent(ca, name -> new ReentrantLock());
    }
}
