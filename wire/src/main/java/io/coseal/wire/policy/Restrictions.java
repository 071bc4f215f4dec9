package io.coseal.wire.policy;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.KeyPurposes;
import java.util.List;
import java.util.Optional;

/**
 * The rules of a {@link Policy} that its signed form has no fields for. They only narrow what those fields
 * allow, so a client that does not know them shows an upper bound. A rule that is added here must be an {@code
 * Optional} that is left out unless it is used, as a node signs nothing under a rule that it does not know.
 *
 * @param policyOids the certificate policies that a certificate may claim
 * @param urls the addresses that it may give for its issuer, OCSP, CRLs and practice statement
 * @param respondersForRequesters false if only the service and administrators may have an OCSP responder certified
 * @param exemptService whether the service's own identity is free of {@code policyOids} and {@code urls}
 * @param directoryNames false if no alternative name may be a directory name, whatever subjects are permitted
 * @param proof left out for the usual one
 */
public record Restrictions(
        ExcludedNames excludedNames,
        List<String> policyOids,
        List<String> urls,
        boolean respondersForRequesters,
        boolean exemptService,
        boolean directoryNames,
        Optional<Proof> proof) {
    private static final List<String> ANY = List.of(PermittedNames.WILDCARD);

    public static final Restrictions NONE = new Restrictions(ExcludedNames.NONE, ANY, ANY, true, false, true);

    public Restrictions {
        PolicyLists.named(policyOids).forEach(KeyPurposes::numericOid);
        PolicyLists.named(urls).forEach(Restrictions::requireUrl);
        proof = proof.filter(wanted -> wanted != Proof.SERVICE);
    }

    public Restrictions(
            ExcludedNames excludedNames,
            List<String> policyOids,
            List<String> urls,
            boolean respondersForRequesters,
            boolean exemptService,
            boolean directoryNames) {
        this(excludedNames, policyOids, urls, respondersForRequesters, exemptService, directoryNames, Optional.empty());
    }

    public boolean needsCallersProof() {
        return proof.isPresent();
    }

    /** A service that must bring proof has no say in policy OIDs and addresses either. */
    public Restrictions with(Proof wanted) {
        boolean exempt = exemptService && wanted == Proof.SERVICE;
        return new Restrictions(
                excludedNames, policyOids, urls, respondersForRequesters, exempt, directoryNames, Optional.of(wanted));
    }

    private static void requireUrl(String url) {
        if (!url.matches("[A-Za-z][A-Za-z0-9+.-]*:[ -~]+")) {
            throw Problem.INVALID.because(
                    "'" + Text.brief(url) + "' is not a URL. Write it whole, such as http://pki.example.com/crl/web.");
        }
    }
}
