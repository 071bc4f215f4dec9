package io.coseal.signer.health;

import io.coseal.signer.api.Finding;
import io.coseal.signer.api.Finding.Check;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CertificateRegistry;
import io.coseal.signer.ca.KeySigner;
import io.coseal.signer.ca.RenewalScheduler;
import io.coseal.signer.ca.ResponderKeys;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.Policy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** Whether relying parties can get a CA's status now, and for some time to come. */
@Component
public record CaHealth(
        CaRegistry cas, CertificateRegistry issued, ResponderKeys responders, RenewalScheduler renewals, Clock clock) {
    private static final Duration LONGEST_NOTICE = Duration.ofDays(7);
    private static final Duration CHAIN_NOTICE = Duration.ofDays(30);

    public List<Finding> of(CaGeneration issuer) {
        Instant end = Collections.min(issuer.authority().certificates().stream()
                .map(each -> Validity.of(each).end())
                .toList());
        String chain = "The chain of CA " + issuer.address() + " is valid only until " + end + ".";
        try {
            // One that issues no more has no job left once it has expired.
            boolean issuing = cas.isIssuing(issuer);
            if (end.isBefore(clock.instant()) || cas.repository().isKeyDeleted(issuer)) {
                return issuing ? List.of(Check.EXPIRY.fails(chain)) : List.of();
            }
            KeySigner signer = cas.signerOf(issuer);
            Optional<Finding> expiry = Optional.of(Check.EXPIRY.warns(chain))
                    .filter(any -> issuing && end.isBefore(clock.instant().plus(CHAIN_NOTICE)));
            return Stream.of(expiry, crl(issuer, signer), responder(issuer, signer, end))
                    .flatMap(Optional::stream)
                    .toList();
        } catch (CosealException e) {
            return List.of(Check.DATABASE.fails("CA " + issuer.address() + ": " + e.getMessage()));
        }
    }

    private Optional<Finding> crl(CaGeneration issuer, KeySigner signer) {
        String name = "The CRL of " + issuer.address();
        Optional<CaRepository.StoredCrl> crl = cas.repository().crl(issuer.key());
        boolean complete = crl.filter(
                        stored -> stored.revision() == cas.repository().revision(issuer.ca()))
                .isPresent();
        if (signer.isOffline()) {
            String next = " Ask its custodians with 'coseal crl'.";
            return crl.flatMap(stored -> trouble(stored.validity()))
                    .map(trouble -> Check.CRL.fails(name + trouble + next))
                    .or(() -> complete
                            ? Optional.empty()
                            : Optional.of(Check.CRL.warns(name + " is missing, or lacks a revocation." + next)));
        }
        Optional<String> failure = renewals.failure(RenewalScheduler.Renewed.CRL, issuer);
        Optional<String> trouble = crl.isEmpty()
                ? Optional.of(" is missing.")
                : trouble(crl.get().validity())
                        .or(() -> failure.filter(any -> !complete).map(any -> " lacks a revocation."));
        return finding(Check.CRL, trouble.map(name::concat), failure);
    }

    /** Not every CA has one. One that lasts as long as the chain is not renewed. */
    private Optional<Finding> responder(CaGeneration issuer, KeySigner signer, Instant chainEnd) {
        if (signer.isOffline()
                || signer.policy().map(Policy::longestResponderDays).orElse(0) == 0
                || issued.isRevoked(issuer)) {
            return Optional.empty();
        }
        Optional<String> trouble = responders
                .validityOf(issuer)
                .map(validity -> validity.end().isBefore(chainEnd) ? trouble(validity) : Optional.<String>empty())
                .orElse(Optional.of(" is missing, or has expired."));
        return finding(
                Check.RESPONDER,
                trouble.map(("The OCSP responder of " + issuer.address())::concat),
                renewals.failure(RenewalScheduler.Renewed.RESPONDER, issuer));
    }

    /** Renewal is tried from half of a life on, so the last quarter means that it keeps failing. */
    private Optional<String> trouble(Validity validity) {
        Instant now = clock.instant();
        Duration notice = Collections.min(List.of(validity.length().dividedBy(4), LONGEST_NOTICE));
        if (now.plus(notice).isAfter(validity.end())) {
            return Optional.of(" is valid only until " + validity.end() + ".");
        }
        return validity.includes(now)
                ? Optional.empty()
                : Optional.of(" is dated in the future, at " + validity.start() + ".");
    }

    private static Optional<Finding> finding(Check check, Optional<String> trouble, Optional<String> failure) {
        return trouble.map(text -> check.fails(text + failure.map(" "::concat).orElse("")))
                .or(() -> failure.map(check::warns));
    }
}
