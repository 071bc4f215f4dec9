package io.coseal.wire.policy;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.x509.KeyType;
import io.coseal.wire.x509.KeyUsageBit;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A {@link Policy} as operators read and edit it, with its {@link Restrictions} as optional fields. */
@FormatVersion(1)
public record PolicyFile(
        String issuer,
        List<String> requesters,
        Optional<Proof> proof,
        PermittedNames permittedNames,
        Optional<Exclusions> excludedNames,
        Optional<Boolean> directoryNames,
        int longestValidityDays,
        int longestResponderDays,
        Optional<Boolean> respondersForRequesters,
        int longestStatusDays,
        boolean openEndedOcsp,
        List<KeyType> keyTypes,
        int smallestRsaBits,
        List<KeyUsageBit> keyUsages,
        List<String> extendedKeyUsages,
        List<String> otherExtensions,
        Optional<List<String>> policyOids,
        Optional<List<String>> urls,
        Optional<Boolean> exemptService,
        int signaturesPerMinute) {
    /** {@link ExcludedNames}, of which any list may be left out. */
    public record Exclusions(
            Optional<List<String>> dns,
            Optional<List<String>> ip,
            Optional<List<String>> email,
            Optional<List<String>> uri,
            Optional<List<String>> subjects) {
        private static Exclusions of(ExcludedNames names) {
            return new Exclusions(
                    Optional.of(names.dns()),
                    Optional.of(names.ip()),
                    Optional.of(names.email()),
                    Optional.of(names.uri()),
                    Optional.of(names.subjects()));
        }

        private ExcludedNames names() {
            return new ExcludedNames(
                    dns.orElse(List.of()),
                    ip.orElse(List.of()),
                    email.orElse(List.of()),
                    uri.orElse(List.of()),
                    subjects.orElse(List.of()));
        }
    }

    public static Policy read(Path file) {
        PolicyFile written = DurableFiles.read(file, PolicyFile.class);
        try {
            return written.policy();
        } catch (CosealException e) {
            throw e.in(file);
        }
    }

    /** Leaves the optional fields out if the policy uses none. */
    public static PolicyFile of(Policy policy) {
        return of(policy, Optional.of(policy.restrictions()).filter(rules -> !rules.equals(Restrictions.NONE)));
    }

    /** Has every field, for an operator to fill in. */
    public static PolicyFile inFull(Policy policy) {
        return of(policy, Optional.of(policy.restrictions()));
    }

    private static PolicyFile of(Policy policy, Optional<Restrictions> rules) {
        return new PolicyFile(
                policy.issuer(),
                policy.requesters(),
                rules.map(set -> set.proof().orElse(Proof.SERVICE)),
                policy.with(Restrictions.NONE).permittedNames(),
                rules.map(Restrictions::excludedNames).map(Exclusions::of),
                rules.map(Restrictions::directoryNames),
                policy.longestValidityDays(),
                policy.longestResponderDays(),
                rules.map(Restrictions::respondersForRequesters),
                policy.longestStatusDays(),
                policy.openEndedOcsp(),
                policy.keyTypes(),
                policy.smallestRsaBits(),
                policy.keyUsages(),
                policy.extendedKeyUsages(),
                policy.otherExtensions(),
                rules.map(Restrictions::policyOids),
                rules.map(Restrictions::urls),
                rules.map(Restrictions::exemptService),
                policy.signaturesPerMinute());
    }

    /** A file that a released command wrote has its restrictions in their signed form. */
    public Policy policy() {
        Policy signed = new Policy(
                issuer,
                requesters,
                permittedNames,
                longestValidityDays,
                longestResponderDays,
                longestStatusDays,
                openEndedOcsp,
                keyTypes,
                smallestRsaBits,
                keyUsages,
                extendedKeyUsages,
                otherExtensions,
                signaturesPerMinute);
        Restrictions carried = signed.restrictions();
        if (Stream.of(excludedNames, directoryNames, policyOids, urls, respondersForRequesters, exemptService, proof)
                .allMatch(Optional::isEmpty)) {
            return signed.with(carried);
        }
        if (!carried.equals(Restrictions.NONE)) {
            throw Problem.INVALID.because("it has rules both as fields and inside an entry of \"email\"."
                    + " Start again from 'coseal policy show'.");
        }
        return signed.with(new Restrictions(
                excludedNames.map(Exclusions::names).orElse(carried.excludedNames()),
                policyOids.orElse(carried.policyOids()),
                urls.orElse(carried.urls()),
                respondersForRequesters.orElse(carried.respondersForRequesters()),
                exemptService.orElse(carried.exemptService()),
                directoryNames.orElse(carried.directoryNames()),
                proof));
    }
}
