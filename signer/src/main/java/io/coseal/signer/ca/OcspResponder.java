package io.coseal.signer.ca;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.RevocationRepository.Standing;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.bouncycastle.asn1.ASN1GeneralizedTime;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.ocsp.ResponderID;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.BasicOCSPRespBuilder;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPException;
import org.bouncycastle.cert.ocsp.OCSPRespBuilder;
import org.bouncycastle.cert.ocsp.RespID;
import org.bouncycastle.cert.ocsp.RevokedStatus;
import org.bouncycastle.cert.ocsp.UnknownStatus;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Component;

/** Answers OCSP (RFC 6960) from the records, with no help from the CA's key. */
@Component
public final class OcspResponder {
    public static final int LARGEST_REQUEST = 16 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(OcspResponder.class);
    private static final long CACHE_BYTES = 64 << 20;

    private record Request(String address, Bytes encoded) {}

    /** All that a signed answer depends on, besides the time. An empty standing is an unknown serial's. */
    private record Grounds(X509CertificateHolder responder, List<Optional<Standing>> standings) {}

    private record Cached(CaGeneration issuer, List<String> serials, Grounds grounds, OcspAnswer answer) {}

    private final Cache<Request, Cached> cache = Caffeine.newBuilder()
            .maximumWeight(CACHE_BYTES)
            .executor(Runnable::run)
            .<Request, Cached>weigher((request, cached) -> request.encoded.length() + cached.answer.der().length)
            .build();
    private final Map<String, CaGeneration> issuers = new ConcurrentHashMap<>();
    private final CaRegistry cas;
    private final RevocationRepository revocations;
    private final ResponderKeys responders;
    private final CaSettings settings;
    private final Clock clock;
    private final Counter fromCache;
    private final Counter signed;

    public OcspResponder(
            CaRegistry cas,
            RevocationRepository revocations,
            ResponderKeys responders,
            CaSettings settings,
            MeterRegistry metrics,
            Clock clock) {
        this.cas = cas;
        this.revocations = revocations;
        this.responders = responders;
        this.settings = settings;
        this.clock = clock;
        fromCache = metrics.counter("coseal.ocsp.responses", "source", "cache");
        signed = metrics.counter("coseal.ocsp.responses", "source", "signature");
    }

    /** Every failure is an OCSP response too. */
    public OcspAnswer answer(String address, byte[] encoded) {
        Request request = new Request(address, Bytes.of(encoded));
        try {
            Cached cached = cache.getIfPresent(request);
            if (cached != null && isStillTrue(cached)) {
                fromCache.increment();
                return cached.answer;
            }
            return OcspQuery.read(encoded).map(query -> answer(request, query)).orElse(OcspAnswer.MALFORMED);
        } catch (RuntimeException e) {
            if (e instanceof DataAccessException
                    || (e instanceof CosealException known && known.problem() == Problem.UNAVAILABLE)) {
                return OcspAnswer.TRY_LATER;
            }
            LOG.error("An OCSP request failed", e);
            return OcspAnswer.INTERNAL_ERROR;
        }
    }

    /** The database is asked each time, so a revocation at any replica counts at once. */
    private boolean isStillTrue(Cached cached) {
        cas.record().awaitCaughtUp();
        Validity validity = cached.answer.validity().orElseThrow();
        return new Validity(validity.start(), validity.middle()).includes(clock.instant())
                && responders
                        .of(cached.issuer)
                        .map(responder -> grounds(cached.issuer, responder, cached.serials))
                        .equals(Optional.of(cached.grounds));
    }

    private OcspAnswer answer(Request request, OcspQuery query) {
        Optional<CaGeneration> found = cas.find(request.address)
                .filter(CaGeneration::isCertified)
                .filter(issuer ->
                        query.isAbout(issuer.certificate(), serial -> revocations.issuerNameIn(issuer.ca(), serial)));
        if (found.isEmpty()) {
            return OcspAnswer.UNAUTHORIZED;
        }
        CaGeneration issuer = shared(found.get());
        return responders
                .of(issuer)
                .map(responder -> {
                    Grounds grounds = grounds(issuer, responder, query.serials());
                    OcspAnswer answer = sign(query, grounds.standings, responder);
                    signed.increment();
                    if (query.nonce().isEmpty()) {
                        cache.put(request, new Cached(issuer, query.serials(), grounds, answer));
                    }
                    return answer;
                })
                .orElse(OcspAnswer.TRY_LATER);
    }

    /** Or each cached answer would hold a copy of its own. */
    private CaGeneration shared(CaGeneration issuer) {
        return requireNonNull(issuers.merge(issuer.key(), issuer, (old, fresh) -> old.equals(fresh) ? old : fresh));
    }

    private Grounds grounds(CaGeneration issuer, ResponderKeys.Responder responder, List<String> serials) {
        return new Grounds(
                responder.certificate(),
                serials.stream()
                        .map(serial -> revocations.standing(issuer.ca(), serial))
                        .toList());
    }

    private OcspAnswer sign(OcspQuery query, List<Optional<Standing>> standings, ResponderKeys.Responder responder) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        Instant usual = now.plus(Duration.ofMinutes(settings.profiles().ocspValidMinutes()));
        Instant next = Collections.min(List.of(usual, responder.validity().end()));
        byte[] keyHash = Certificates.keyIdentifier(responder.certificate()).getKeyIdentifier();
        BasicOCSPRespBuilder builder =
                new BasicOCSPRespBuilder(new RespID(new ResponderID(new DEROctetString(keyHash))));
        for (int i = 0; i < standings.size(); i++) {
            Optional<Extensions> invalidity = standings
                    .get(i)
                    .flatMap(Standing::revocation)
                    .flatMap(Revocation::invalidSince)
                    .map(date -> new Extensions(Certificates.extension(
                            Extension.invalidityDate, false, new ASN1GeneralizedTime(Date.from(date), Locale.ROOT))));
            builder.addResponse(
                    query.questions().get(i),
                    status(standings.get(i)),
                    Date.from(now),
                    Date.from(next),
                    invalidity.orElse(null));
        }
        query.nonce()
                .ifPresent(echo -> builder.setResponseExtensions(
                        new Extensions(new Extension(echo.getExtnId(), false, echo.getExtnValue()))));
        try {
            ContentSigner signer = new JcaContentSignerBuilder(responder.key().getAlgorithm())
                    .setProvider(Algorithm.provider())
                    .build(responder.key());
            BasicOCSPResp response =
                    builder.build(signer, new X509CertificateHolder[] {responder.certificate()}, Date.from(now));
            return OcspAnswer.signed(
                    new OCSPRespBuilder()
                            .build(OCSPRespBuilder.SUCCESSFUL, response)
                            .getEncoded(),
                    new Validity(now, next));
        } catch (OperatorCreationException | OCSPException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Bouncy Castle writes "good" as null. */
    private static @Nullable CertificateStatus status(Optional<Standing> standing) {
        if (standing.isEmpty()) {
            return new UnknownStatus();
        }
        return standing.get()
                .revocation()
                .map(revoked -> revoked.reason() == RevocationReason.UNSPECIFIED
                        ? new RevokedStatus(Date.from(revoked.time()))
                        : new RevokedStatus(
                                Date.from(revoked.time()), revoked.reason().code()))
                .orElse(null);
    }
}
