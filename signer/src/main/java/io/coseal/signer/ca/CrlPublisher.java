package io.coseal.signer.ca;

import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CaRepository.StoredCrl;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.cert.X509CertificateHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Each generation's full CRL. All generations of a CA share its name, so each lists all that the CA has revoked. */
@Component
public final class CrlPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(CrlPublisher.class);

    private record Snapshot(StoredCrl crl, List<Revocation> entries) {}

    private final Map<String, Object> making = new ConcurrentHashMap<>();
    private final CaRegistry cas;
    private final CaRepository repository;
    private final RevocationRepository revocations;
    private final CrlInterlock interlock;
    private final CaSettings settings;
    private final Clock clock;

    public CrlPublisher(
            CaRegistry cas,
            RevocationRepository revocations,
            CrlInterlock interlock,
            CaSettings settings,
            Clock clock) {
        this.cas = cas;
        this.repository = cas.repository();
        this.revocations = revocations;
        this.interlock = interlock;
        this.settings = settings;
        this.clock = clock;
    }

    /** A CRL that lists every revocation so far. */
    public Bytes current(CaGeneration issuer) {
        boolean offline = cas.signerOf(issuer).isOffline();
        reissueUnless(issuer, crl -> !offline || isInFirstHalf(crl));
        return repository.crlBytes(issuer.key()).orElseThrow();
    }

    /** The same, after a change that takes so long that any CRL made meanwhile would be refused. */
    public Bytes currentAfter(CaGeneration issuer, Runnable change) {
        synchronized (lockOf(issuer)) {
            change.run();
            return current(issuer);
        }
    }

    void reissueIfDue(CaGeneration issuer) {
        Instant due = clock.instant().minusSeconds(settings.profiles().crlReissueSeconds());
        reissueUnless(issuer, crl -> crl.thisUpdate().isAfter(due) && isInFirstHalf(crl));
    }

    /** Makes a new CRL, whether or not anything has changed. If it does not match the nodes' record, ours is mended first. */
    public void reissue(CaGeneration issuer) {
        Iterator<Runnable> remedies =
                List.<Runnable>of(cas.record()::catchUp, cas.record()::repair).iterator();
        while (true) {
            try {
                attempt(issuer);
                return;
            } catch (CosealException e) {
                if (e.problem() != Problem.CONFLICT || !issuer.isCertified() || !remedies.hasNext()) {
                    throw e;
                }
                LOG.warn("Catching up, as the nodes refuse the CRL of {}: {}", issuer.address(), e.getMessage());
                remedies.next().run();
            }
        }
    }

    private void attempt(CaGeneration issuer) {
        KeySigner signer = cas.signerOf(issuer);
        if (signer.isOffline()) {
            throw signer.requestCrl(issuer.address(), repository.revision(issuer.ca()), () -> draft(issuer, signer));
        }
        interlock.signing(issuer.ca(), () -> {
            KeySigner.CrlDraft draft = draft(issuer, signer);
            complete(draft, signer.sign(draft.toBeSigned()));
            return draft;
        });
    }

    public void complete(KeySigner.CrlDraft draft, Bytes signature) {
        CaGeneration issuer = cas.at(draft.address());
        AlgorithmIdentifier algorithm = cas.signerOf(issuer).algorithm().identifier();
        repository.putCrl(issuer.key(), draft.crl(), Certificates.join(draft.toBeSigned(), algorithm, signature));
    }

    private void reissueUnless(CaGeneration issuer, Predicate<StoredCrl> young) {
        synchronized (lockOf(issuer)) {
            BooleanSupplier due = () -> repository
                    .crl(issuer.key())
                    .filter(crl -> isCurrent(issuer, crl) && young.test(crl))
                    .isEmpty();
            if (due.getAsBoolean()) {
                // Another replica may have made it meanwhile.
                interlock.claiming(issuer.ca(), () -> {
                    if (due.getAsBoolean()) {
                        reissue(issuer);
                    }
                });
            }
        }
    }

    /** One at a time, as the longest takes a good part of the heap. */
    private synchronized KeySigner.CrlDraft draft(CaGeneration issuer, KeySigner signer) {
        X509CertificateHolder certificate = issuer.certificate();
        // Custodians are asked as seldom as their policy allows.
        long allowedHours = 24L * signer.policy().map(Policy::longestStatusDays).orElse(1);
        long wantedHours =
                signer.isOffline() ? allowedHours : settings.profiles().crlValidHours();
        Snapshot snapshot = snapshot(issuer, Duration.ofHours(Math.min(wantedHours, allowedHours)));

        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(signer.algorithm().identifier());
        list.setIssuer(certificate.getSubject());
        list.setThisUpdate(CertificateBuilder.time(snapshot.crl.thisUpdate()));
        list.setNextUpdate(CertificateBuilder.time(snapshot.crl.nextUpdate()));
        for (Revocation entry : snapshot.entries) {
            Time revoked = CertificateBuilder.time(entry.time());
            list.addCRLEntry(
                    new ASN1Integer(new BigInteger(entry.serial(), 16)),
                    revoked,
                    entry.reason().code());
        }
        list.setExtensions(new Extensions(new Extension[] {
            CertificateBuilder.authorityKeyIdentifier(certificate),
            Certificates.extension(Extension.cRLNumber, false, new ASN1Integer(snapshot.crl.number()))
        }));
        return new KeySigner.CrlDraft(issuer.address(), snapshot.crl, Bytes.of(Der.encode(list.generateTBSCertList())));
    }

    /** The number is spent before the key sees it, so that a crash cannot make two CRLs with one number. */
    private Snapshot snapshot(CaGeneration issuer, Duration validity) {
        // RFC 5280 §3.3: an entry stays until it has been on one CRL after its certificate expired.
        Instant lastIssue = repository
                .crl(issuer.key())
                .map(StoredCrl::thisUpdate)
                .filter(clock.instant().plus(Validity.TOLERATED_LEAD)::isAfter)
                .orElse(Instant.EPOCH);
        return repository.database().durably(() -> {
            long number = repository.nextCrlNumber(issuer.ca());
            Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
            return new Snapshot(
                    new StoredCrl(number, repository.revision(issuer.ca()), now, now.plus(validity)),
                    revocations.expiringAfter(issuer.ca(), lastIssue.minus(validity)));
        });
    }

    private boolean isInFirstHalf(StoredCrl crl) {
        return crl.validity().middle().isAfter(clock.instant());
    }

    /** Whether it lists every revocation, and is valid now. */
    boolean isCurrent(CaGeneration issuer, StoredCrl crl) {
        return crl.revision() == repository.revision(issuer.ca())
                && crl.validity().includes(clock.instant());
    }

    private Object lockOf(CaGeneration issuer) {
        return making.computeIfAbsent(issuer.key(), key -> new Object());
    }
}
