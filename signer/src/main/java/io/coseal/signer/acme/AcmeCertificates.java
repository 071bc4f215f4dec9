package io.coseal.signer.acme;

import static java.util.stream.Collectors.toSet;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CertificateRegistry;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RevocationRequest;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.store.AcmeAccount;
import io.coseal.signer.store.AcmeAuthorization;
import io.coseal.signer.store.AcmeRepository;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** What ACME offers for a certificate that exists: revocation (RFC 8555 §7.6), and advice on when to renew (RFC 9773). */
@Component
public record AcmeCertificates(
        AcmeRepository repository,
        AcmeAuthorizations authorizations,
        CertificateRegistry issued,
        RevocationService revocations) {
    private static final List<RevocationReason> REASONS = List.of(
            RevocationReason.UNSPECIFIED,
            RevocationReason.KEY_COMPROMISE,
            RevocationReason.AFFILIATION_CHANGED,
            RevocationReason.SUPERSEDED,
            RevocationReason.CESSATION_OF_OPERATION,
            RevocationReason.PRIVILEGE_WITHDRAWN);

    private static final int MOST_ORDERS_READ = 20;

    private record Wanted(String certificate, Optional<Integer> reason) {}

    public void revoke(VerifiedRequest request) {
        Wanted wanted = request.jws().payload(Wanted.class);
        RevocationReason reason = REASONS.stream()
                .filter(each -> each.code() == wanted.reason.orElse(0))
                .findFirst()
                .orElseThrow(() -> AcmeError.BAD_REVOCATION_REASON.because("the reason is one of " + REASONS));
        X509CertificateHolder certificate = read(wanted.certificate);
        CaApi.Summary known = issued.find(request.ca(), certificate)
                .orElseThrow(() -> Problem.NOT_FOUND.because("CA " + request.ca() + " did not issue this certificate"));
        boolean allowed = request.known()
                .map(account -> mayRevoke(account, known.serial(), reason))
                .orElseGet(() -> request.key().is(certificate.getSubjectPublicKeyInfo()));
        if (!allowed) {
            throw AcmeError.UNAUTHORIZED.because(
                    "sign with the certificate's own key, or as the account that ordered it, or as one that has just proved all of its names");
        }
        if (known.reason()
                .filter(earlier -> earlier.isFinal() && earlier.gravity() >= reason.gravity())
                .isPresent()) {
            throw AcmeError.ALREADY_REVOKED.because("certificate " + known.serial() + " is revoked already");
        }
        Principal signer = new Principal(request.key().callerName(), false, Optional.empty(), true);
        revocations.revoke(request.ca(), known.serial(), RevocationRequest.of(reason), signer, Optional.empty());
    }

    /** From two thirds of its life to five sixths, or at once if it is revoked. */
    public AcmeMessages.RenewalInfo renewalInfo(String ca, String certificateId) {
        CertificateId id = CertificateId.parse(certificateId);
        CertificateRepository.Row row = issued.row(ca, id.serial());
        CaGeneration issuer = issued.cas()
                .withKey(row.key())
                .filter(found -> Bytes.of(
                                Certificates.keyIdentifier(found.certificate()).getKeyIdentifier())
                        .equals(id.authorityKeyIdentifier()))
                .orElseThrow(() -> Problem.NOT_FOUND.because("CA " + ca + " has no such certificate"));
        CaApi.Summary known = row.summary();
        Instant start = known.notBefore();
        long sixth = Duration.between(start, known.notAfter()).toSeconds() / 6;
        return new AcmeMessages.RenewalInfo(
                known.revokedAt().isPresent() || issued.isRevoked(issuer)
                        ? new AcmeMessages.Window(start.minus(Duration.ofHours(1)), start)
                        : new AcmeMessages.Window(start.plusSeconds(4 * sixth), start.plusSeconds(5 * sixth)));
    }

    /** A key that is revoked as compromised gets no more certificates, so a name's new holder may not say that of the old one's. */
    private boolean mayRevoke(AcmeAccount account, String serial, RevocationReason reason) {
        return repository
                .orderOfCertificate(serial)
                .filter(order -> order.account().equals(account.id())
                        || (reason != RevocationReason.KEY_COMPROMISE
                                && provenBy(account, order.identifiers()).containsAll(order.identifiers())))
                .isPresent();
    }

    private Set<Identifier> provenBy(AcmeAccount account, List<Identifier> names) {
        return repository.ordersOf(account, AcmeOrders.MOST_LISTED).stream()
                .filter(order -> !Collections.disjoint(order.identifiers(), names))
                .limit(MOST_ORDERS_READ)
                .flatMap(order -> repository.authorizationsOf(order).stream()
                        .filter(each -> authorizations.stateOf(each, order) == AcmeMessages.State.VALID))
                .map(AcmeAuthorization::identifier)
                .collect(toSet());
    }

    private static X509CertificateHolder read(String encoded) {
        try {
            return Certificates.read(Base64.getUrlDecoder().decode(encoded)).get(0);
        } catch (IllegalArgumentException e) {
            throw Problem.INVALID.because("the certificate is not in base64url", e);
        }
    }
}
