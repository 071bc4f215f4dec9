package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.DerLimits;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.ocsp.OCSPResponse;
import org.bouncycastle.asn1.ocsp.OCSPResponseStatus;
import org.bouncycastle.asn1.ocsp.ResponderID;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.BasicOCSPRespBuilder;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPException;
import org.bouncycastle.cert.ocsp.OCSPReq;
import org.bouncycastle.cert.ocsp.OCSPRespBuilder;
import org.bouncycastle.cert.ocsp.Req;
import org.bouncycastle.cert.ocsp.RespID;
import org.bouncycastle.cert.ocsp.RevokedStatus;
import org.bouncycastle.cert.ocsp.UnknownStatus;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Answers OCSP (RFC 6960) from the records, with no help from the CA's key. */
@Component
public record OcspResponder(
        CaRegistry cas,
        CertificateRepository certificates,
        ResponderKeys responders,
        CaSettings settings,
        Clock clock) {
    public static final int LARGEST_REQUEST = 16 << 10;

    private static final int MOST_QUESTIONS = 32;

    /** RFC 9654's 128 octets, in an OCTET STRING. */
    private static final int LONGEST_NONCE = 131;

    public static byte[] malformed() {
        return error(OCSPResponseStatus.MALFORMED_REQUEST);
    }

    public byte[] answer(String address, byte[] encoded) {
        List<CertificateID> questions;
        Extension nonce;
        try {
            DerLimits.require(encoded, DerLimits.MOST_VALUES);
            OCSPReq request = new OCSPReq(encoded);
            questions =
                    Arrays.stream(request.getRequestList()).map(Req::getCertID).toList();
            nonce = request.getExtension(OCSPObjectIdentifiers.id_pkix_ocsp_nonce);
        } catch (IOException | RuntimeException e) {
            return malformed();
        }
        if (questions.isEmpty()
                || questions.size() > MOST_QUESTIONS
                || (nonce != null && nonce.getExtnValue().getOctetsLength() > LONGEST_NONCE)) {
            return malformed();
        }
        try {
            cas.record().awaitCaughtUp();
        } catch (CosealException e) {
            return error(OCSPResponseStatus.TRY_LATER);
        }
        Optional<CaGeneration> issuer = cas.find(address)
                .filter(CaGeneration::isCertified)
                .filter(found -> questions.stream().allMatch(id -> isAbout(id, found.certificate())));
        if (issuer.isEmpty()) {
            return error(OCSPResponseStatus.UNAUTHORIZED);
        }
        return responders
                .of(issuer.get())
                .map(responder -> sign(issuer.get().ca(), questions, Optional.ofNullable(nonce), responder))
                .orElseGet(() -> error(OCSPResponseStatus.TRY_LATER));
    }

    private byte[] sign(
            String ca, List<CertificateID> questions, Optional<Extension> nonce, ResponderKeys.Responder responder) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        Instant usual = now.plus(Duration.ofMinutes(settings.profiles().ocspValidMinutes()));
        Instant next = Collections.min(List.of(usual, responder.end()));
        byte[] keyHash = Certificates.keyIdentifier(responder.certificate()).getKeyIdentifier();
        BasicOCSPRespBuilder builder =
                new BasicOCSPRespBuilder(new RespID(new ResponderID(new DEROctetString(keyHash))));
        questions.forEach(
                id -> builder.addResponse(id, status(ca, id.getSerialNumber()), Date.from(now), Date.from(next)));
        nonce.ifPresent(echo -> builder.setResponseExtensions(
                new Extensions(new Extension(echo.getExtnId(), false, echo.getExtnValue()))));
        try {
            ContentSigner signer = new JcaContentSignerBuilder(responder.key().getAlgorithm())
                    .setProvider(Algorithm.provider())
                    .build(responder.key());
            BasicOCSPResp response =
                    builder.build(signer, new X509CertificateHolder[] {responder.certificate()}, Date.from(now));
            return new OCSPRespBuilder()
                    .build(OCSPRespBuilder.SUCCESSFUL, response)
                    .getEncoded();
        } catch (OperatorCreationException | OCSPException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Bouncy Castle writes "good" as null. */
    private @Nullable CertificateStatus status(String ca, BigInteger serial) {
        Optional<CaApi.Summary> known = certificates
                .find(ca, Serials.hex(serial))
                .map(CertificateRepository.Row::summary)
                .filter(summary -> summary.status() != CaApi.Status.UNFINISHED);
        if (known.isEmpty()) {
            return new UnknownStatus();
        }
        RevocationReason reason = known.get().reason().orElse(RevocationReason.UNSPECIFIED);
        Date time = known.get().revokedAt().map(Date::from).orElse(null);
        if (time == null) {
            return null;
        }
        return reason == RevocationReason.UNSPECIFIED
                ? new RevokedStatus(time)
                : new RevokedStatus(time, reason.code());
    }

    private static boolean isAbout(CertificateID id, X509CertificateHolder issuer) {
        try {
            return id.matchesIssuer(issuer, new BcDigestCalculatorProvider());
        } catch (OCSPException e) {
            return false;
        }
    }

    private static byte[] error(int status) {
        return Der.encode(new OCSPResponse(new OCSPResponseStatus(status), null));
    }
}
