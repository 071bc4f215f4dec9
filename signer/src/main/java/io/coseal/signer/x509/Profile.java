package io.coseal.signer.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyUsageBit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/** One kind of certificate. docs/profiles.md describes each field. */
public record Profile(
        String name,
        Kind kind,
        int days,
        List<KeyUsageBit> keyUsages,
        Optional<List<String>> extendedKeyUsages,
        Optional<Integer> pathLength,
        Optional<List<String>> permittedNames,
        Optional<List<String>> excludedNames,
        Optional<List<String>> policies,
        Optional<String> crlUrl,
        Optional<String> ocspUrl,
        Optional<String> issuerUrl,
        Optional<Boolean> underscores,
        Optional<Integer> crlPartitions) {

    public enum Kind {
        CA,
        /** Must name a host. */
        SERVER,
        /** Carries ocspNoCheck. */
        RESPONDER,
        LEAF;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Profile {
        Text.requireName("a profile", name);
        Lifetime.ofDays(days);
        if (crlPartitions
                .filter(count -> count < 1
                        || count > CrlPartitions.MOST
                        || kind == Kind.CA
                        || crlUrl.filter(url -> CrlPartitions.ofAddress(expand(url, "http://host", "ca~~1"))
                                        .equals(OptionalInt.of(1)))
                                .isEmpty())
                .isPresent()) {
            throw Problem.INVALID.because("\"crlPartitions\" is from 1 to " + CrlPartitions.MOST
                    + ". It is not for kind ca, and needs a plain \"crlUrl\" with one {ca}.");
        }
        if ((kind == Kind.CA) != keyUsages.contains(KeyUsageBit.KEY_CERT_SIGN)) {
            throw Problem.INVALID.because("keyCertSign belongs in every profile of kind ca, and in no other");
        }
        if (kind != Kind.CA && (pathLength.isPresent() || permittedNames.isPresent() || excludedNames.isPresent())) {
            throw Problem.INVALID.because("only a profile of kind ca has a path length or name constraints");
        }
        if (pathLength.orElse(0) < 0) {
            throw Problem.INVALID.because("a path length is 0 or more");
        }
        extendedKeyUsages.orElse(List.of()).forEach(KeyPurposes::oid);
        policies.orElse(List.of()).forEach(KeyPurposes::numericOid);
        Stream.of(permittedNames, excludedNames)
                .flatMap(Optional::stream)
                .flatMap(List::stream)
                .forEach(CaConstraints::parse);
        for (String url :
                Stream.of(crlUrl, ocspUrl, issuerUrl).flatMap(Optional::stream).toList()) {
            if (!expand(url, "http://host", "ca").matches("[a-z]+://[!-z|~]+")) {
                throw Problem.INVALID.because(
                        "'" + Text.brief(url) + "' is not a URL. It may hold {service} and {ca}.");
            }
        }
    }

    static String expand(String url, String service, String ca) {
        return url.replace("{service}", service).replace("{ca}", ca);
    }

    public Optional<String> crlUrlAt(String service, String ca) {
        return crlUrl.map(url -> expand(url, service, ca));
    }

    /** The addresses that it puts into the certificates of this CA. */
    public Stream<String> urls(String service, String ca) {
        return Stream.of(crlUrl, ocspUrl, issuerUrl).flatMap(Optional::stream).map(url -> expand(url, service, ca));
    }

    /** Whether some client would let its certificates sign OCSP responses, whatever its kind. */
    public boolean mayAnswerOcsp() {
        List<KeyPurposeId> purposes = extendedKeyUsages.orElse(List.of()).stream()
                .map(KeyPurposes::oid)
                .toList();
        return purposes.isEmpty()
                || purposes.contains(KeyPurposeId.anyExtendedKeyUsage)
                || purposes.contains(KeyPurposeId.id_kp_OCSPSigning);
    }

    /** What a caller or the administrators sign of it. */
    public ProfileTerms terms(Optional<String> expandedCrlUrl) {
        return new ProfileTerms(
                name, days, keyUsages, extendedKeyUsages.orElse(List.of()), policies.orElse(List.of()), expandedCrlUrl);
    }

    /** For callers outside the roster. */
    public Profile requireFitForOthers() {
        if (kind == Kind.CA || mayAnswerOcsp()) {
            throw Problem.INVALID.because(
                    "profile " + name
                            + " can sign certificates or OCSP responses, which no credential may, nor an ACME client. Choose another.");
        }
        return this;
    }

    public ProfileTerms termsAt(String service, String ca) {
        return terms(crlUrlAt(service, ca));
    }

    public Profile lasting(int otherDays) {
        return with(otherDays, pathLength, permittedNames, excludedNames, policies, ocspUrl);
    }

    public Profile unconstrained() {
        return new Profile(
                name,
                kind,
                days,
                keyUsages,
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                crlUrl,
                ocspUrl,
                issuerUrl,
                underscores,
                crlPartitions);
    }

    public Profile withoutOcsp() {
        return with(days, pathLength, permittedNames, excludedNames, policies, Optional.empty());
    }

    /** Adds to the lists, and replaces the path length if one is given. */
    public Profile constrained(
            Optional<Integer> otherPathLength, List<String> permit, List<String> exclude, List<String> morePolicies) {
        Optional<Integer> depth = otherPathLength.or(() -> pathLength);
        return with(
                days,
                depth,
                plus(permittedNames, permit),
                plus(excludedNames, exclude),
                plus(policies, morePolicies),
                ocspUrl);
    }

    private Profile with(
            int lasts,
            Optional<Integer> depth,
            Optional<List<String>> permit,
            Optional<List<String>> exclude,
            Optional<List<String>> oids,
            Optional<String> ocsp) {
        return new Profile(
                name,
                kind,
                lasts,
                keyUsages,
                extendedKeyUsages,
                depth,
                permit,
                exclude,
                oids,
                crlUrl,
                ocsp,
                issuerUrl,
                underscores,
                crlPartitions);
    }

    private static Optional<List<String>> plus(Optional<List<String>> list, List<String> more) {
        return Optional.of(Stream.concat(list.orElse(List.of()).stream(), more.stream())
                        .distinct()
                        .toList())
                .filter(all -> !all.isEmpty());
    }
}
