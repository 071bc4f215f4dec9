package io.coseal.signer.ca;

import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CaRepository.StoredCrl;
import io.coseal.signer.store.CrlSeries;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Date;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.cert.X509CertificateHolder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * Each generation's CRLs. All generations of a CA share its name, so a verifier may take one's CRL for another's
 * certificate, and each lists all that the CA has revoked.
 */
@Component
public final class CrlPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(CrlPublisher.class);

    /** Up to here the main CRL lists the partitions' entries too, for verifiers that were given only that one. */
    private static final int MOST_IN_A_COMPLETE_CRL = 50_000;

    private record Snapshot(StoredCrl crl, OptionalInt partition, List<Revocation> entries) {}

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
        return current(CrlSeries.mainOf(issuer));
    }

    public Bytes current(CrlSeries series) {
        boolean offline = cas.signerOf(series.issuer()).isOffline();
        reissueUnless(series, crl -> !offline || isInFirstHalf(crl));
        return repository.crlBytes(series.issuer().key(), series.partition()).orElseThrow();
    }

    /** For a change in many steps, during which any CRL of the CA would be refused, or soon be out of date. */
    public <T> T withoutCrls(String ca, Supplier<T> change) {
        synchronized (lockOf(ca)) {
            return change.get();
        }
    }

    void reissueIfDue(CaGeneration issuer) {
        Instant due = clock.instant().minusSeconds(settings.profiles().crlReissueSeconds());
        IntStream.rangeClosed(0, repository.partitions(issuer.ca()))
                .forEach(partition -> reissueUnless(
                        new CrlSeries(issuer, partition),
                        crl -> crl.thisUpdate().isAfter(due) && isInFirstHalf(crl)));
    }

    /** Makes a new CRL, whether or not anything has changed. If it does not match the nodes' record, ours is mended first. */
    public void reissue(CrlSeries series) {
        Iterator<Runnable> remedies =
                List.<Runnable>of(cas.record()::catchUp, cas.record()::repair).iterator();
        while (true) {
            try {
                attempt(series);
                return;
            } catch (CosealException e) {
                if (e.problem() != Problem.CONFLICT || !series.issuer().isCertified() || !remedies.hasNext()) {
                    throw e;
                }
                LOG.warn("Catching up, as the nodes refuse the CRL of {}: {}", series.address(), e.getMessage());
                remedies.next().run();
            }
        }
    }

    private void attempt(CrlSeries series) {
        KeySigner signer = cas.signerOf(series.issuer());
        if (signer.isOffline()) {
            throw signer.requestCrl(series.address(), repository.revision(series), () -> draft(series, signer));
        }
        interlock.signing(series.issuer().ca(), () -> {
            KeySigner.CrlDraft draft = draft(series, signer);
            complete(draft, signer.sign(draft.toBeSigned()));
            return draft;
        });
    }

    public void complete(KeySigner.CrlDraft draft, Bytes signature) {
        CrlSeries series = cas.seriesAt(draft.address());
        AlgorithmIdentifier algorithm =
                cas.signerOf(series.issuer()).algorithm().identifier();
        repository.putCrl(
                series.issuer().key(),
                series.partition(),
                draft.crl(),
                Certificates.join(draft.toBeSigned(), algorithm, signature));
    }

    private void reissueUnless(CrlSeries series, Predicate<StoredCrl> young) {
        synchronized (lockOf(series.issuer().ca())) {
            BooleanSupplier due = () -> stored(series)
                    .filter(crl -> isCurrent(series, crl) && young.test(crl))
                    .isEmpty();
            if (due.getAsBoolean()) {
                // Another replica may have made it meanwhile.
                interlock.claiming(series.issuer().ca(), () -> {
                    if (due.getAsBoolean()) {
                        reissue(series);
                    }
                });
            }
        }
    }

    /** One at a time, as the longest takes a good part of the heap. */
    private synchronized KeySigner.CrlDraft draft(CrlSeries series, KeySigner signer) {
        X509CertificateHolder certificate = series.issuer().certificate();
        // Custodians are asked as seldom as their policy allows.
        long allowedHours = 24L * signer.policy().map(Policy::longestStatusDays).orElse(1);
        long wantedHours =
                signer.isOffline() ? allowedHours : settings.profiles().crlValidHours();
        Snapshot snapshot = snapshot(series, Duration.ofHours(Math.min(wantedHours, allowedHours)));
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(signer.algorithm().identifier());
        list.setIssuer(certificate.getSubject());
        list.setThisUpdate(CertificateBuilder.time(snapshot.crl.thisUpdate()));
        list.setNextUpdate(CertificateBuilder.time(snapshot.crl.nextUpdate()));
        for (Revocation entry : snapshot.entries) {
            list.addCRLEntry(
                    new ASN1Integer(new BigInteger(entry.serial(), 16)),
                    CertificateBuilder.time(entry.time()),
                    entry.reason().code(),
                    entry.invalidSince()
                            .map(date -> new ASN1GeneralizedTime(Date.from(date), Locale.ROOT))
                            .orElse(null));
        }
        List<Extension> extensions = new ArrayList<>(List.of(
                CertificateBuilder.authorityKeyIdentifier(certificate),
                Certificates.extension(Extension.cRLNumber, false, new ASN1Integer(snapshot.crl.number()))));
        if (snapshot.partition.isPresent()) {
            extensions.add(Certificates.extension(
                    Extension.issuingDistributionPoint, true, CrlPartitions.scope(urlsOf(series))));
        }
        list.setExtensions(new Extensions(extensions.toArray(Extension[]::new)));
        return new KeySigner.CrlDraft(series.address(), snapshot.crl, Bytes.of(Der.encode(list.generateTBSCertList())));
    }

    /** All at which a certificate may say that the series is. */
    private List<String> urlsOf(CrlSeries series) {
        return Stream.concat(
                        settings.profiles().profiles().stream()
                                .flatMap(profile -> profile.crlUrlAt(settings.publicUrl(), series.address()).stream()),
                        Stream.of(settings.publicUrl() + "/crl/" + series.address()))
                .filter(url -> CrlPartitions.ofAddress(url).equals(OptionalInt.of(series.partition())))
                .distinct()
                .toList();
    }

    /** The number is spent before the key sees it, so that a crash cannot make two CRLs with one number. */
    private Snapshot snapshot(CrlSeries series, Duration validity) {
        String ca = series.issuer().ca();
        // RFC 5280 §3.3: an entry stays until it has been on one CRL after its certificate expired.
        Instant expiry = stored(series)
                .map(StoredCrl::thisUpdate)
                .filter(clock.instant().plus(Validity.TOLERATED_LEAD)::isAfter)
                .orElse(Instant.EPOCH)
                .minus(validity);
        boolean complete = series.partition() == 0
                && (repository.partitions(ca) == 0
                        || revocations.countExpiringAfter(ca, expiry) <= MOST_IN_A_COMPLETE_CRL);
        OptionalInt partition = complete ? OptionalInt.empty() : OptionalInt.of(series.partition());
        return repository.database().durably(() -> {
            BigInteger number = repository.nextCrlNumber(ca);
            Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
            return new Snapshot(
                    new StoredCrl(number, repository.revision(series), now, now.plus(validity)),
                    partition,
                    revocations.expiringAfter(ca, partition, expiry));
        });
    }

    private Optional<StoredCrl> stored(CrlSeries series) {
        return repository.crl(series.issuer().key(), series.partition());
    }

    private boolean isInFirstHalf(StoredCrl crl) {
        return crl.validity().middle().isAfter(clock.instant());
    }

    /** Whether it lists every revocation, and is valid now. */
    boolean isCurrent(CrlSeries series, StoredCrl crl) {
        return crl.revision() == repository.revision(series) && crl.validity().includes(clock.instant());
    }

    private Object lockOf(String ca) {
        return making.computeIfAbsent(ca, any -> new Object());
    }
}
