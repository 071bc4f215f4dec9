package io.coseal.signer.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.HostPattern;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jspecify.annotations.Nullable;

/**
 * The name constraints of a CA and of those above it, as a policy's lists, so that the nodes refuse what relying
 * parties would.
 *
 * @param levels the nearest first
 */
public record ChainConstraints(List<NameConstraints> levels) {
    public static ChainConstraints of(List<X509CertificateHolder> chain) {
        try {
            return new ChainConstraints(chain.stream()
                    .flatMap(certificate ->
                            Stream.ofNullable(NameConstraints.getInstance(Extensions.getExtensionParsedValue(
                                    certificate.getExtensions(), Extension.nameConstraints))))
                    .toList());
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the name constraints of a certificate in the chain are malformed", e);
        }
    }

    /** Of one level, with entries such as DNS:example.com. None permits all. */
    public static ChainConstraints permitting(List<String> entries) {
        return new ChainConstraints(
                entries.isEmpty()
                        ? List.of()
                        : List.of(new NameConstraints(CaConstraints.subtrees(Optional.of(entries)), null)));
    }

    /** For a CA that is yet to be certified under this chain. */
    public ChainConstraints below(Profile profile) {
        return new ChainConstraints(Stream.concat(CaConstraints.of(profile, Optional.empty()).stream(), levels.stream())
                .toList());
    }

    public PermittedNames permitted() {
        Function<NameKind, List<String>> entries = kind -> subtrees(kind).stream()
                .map(entry -> kind.pattern(entry).map(HostPattern::domain).orElse(entry))
                .distinct()
                .toList();
        boolean other = permitting().findAny().isEmpty()
                && exclusions().allMatch(subtree -> Stream.of(NameKind.values()).anyMatch(kind -> kind.has(subtree)));
        return new PermittedNames(
                entries.apply(NameKind.DNS),
                entries.apply(NameKind.IP),
                entries.apply(NameKind.EMAIL),
                entries.apply(NameKind.URI),
                entries.apply(NameKind.SUBJECTS),
                other);
    }

    public ExcludedNames excluded() {
        Function<NameKind, List<String>> entries =
                kind -> Stream.concat(exclusions(kind), excess(kind)).distinct().toList();
        return new ExcludedNames(
                entries.apply(NameKind.DNS),
                entries.apply(NameKind.IP),
                entries.apply(NameKind.EMAIL),
                entries.apply(NameKind.URI),
                entries.apply(NameKind.SUBJECTS));
    }

    /** The chain's exclusions under which this policy would still sign. */
    public List<String> missingFrom(Policy policy, NameKind kind) {
        List<String> excluded = kind.in(policy.restrictions().excludedNames());
        return exclusions(kind)
                .filter(entry -> kind.in(policy.permittedNames()).stream().anyMatch(open -> kind.overlap(open, entry)))
                .filter(entry -> excluded.stream().noneMatch(known -> kind.covers(known, entry)))
                .distinct()
                .toList();
    }

    /** Invariant "unambiguous names": the nearest list closes the kinds that it leaves out, subjects aside. Those above narrow the rest. */
    private List<String> subtrees(NameKind kind) {
        if (kind != NameKind.SUBJECTS
                && permitting().limit(1).anyMatch(nearest -> nearest.stream().noneMatch(kind::has))) {
            return List.of();
        }
        return permitting()
                .filter(level -> level.stream().anyMatch(kind::has))
                .map(level -> level.stream()
                        .filter(kind::has)
                        .flatMap(subtree -> kind.narrowest(subtree).stream())
                        .toList())
                .reduce(
                        List.of(PermittedNames.WILDCARD),
                        (a, b) -> Stream.concat(within(kind, a, b), within(kind, b, a))
                                .distinct()
                                .toList());
    }

    /** A permitted domain is itself and all below it. A subtree may be only one of those, so the other is excluded. */
    private Stream<String> excess(NameKind kind) {
        List<String> subtrees = subtrees(kind);
        return subtrees.stream()
                .flatMap(entry -> kind.pattern(entry).stream())
                .filter(pattern -> pattern.itself() != pattern.below())
                .map(pattern -> pattern.rest().toString())
                .filter(rest -> subtrees.stream().noneMatch(entry -> kind.overlap(entry, rest)));
    }

    private Stream<List<GeneralName>> permitting() {
        return levels.stream()
                .map(level -> bases(level.getPermittedSubtrees()).toList())
                .filter(level -> !level.isEmpty());
    }

    private Stream<GeneralName> exclusions() {
        return levels.stream().flatMap(level -> bases(level.getExcludedSubtrees()));
    }

    private Stream<String> exclusions(NameKind kind) {
        return exclusions().filter(kind::has).map(kind::widest);
    }

    private static Stream<String> within(NameKind kind, List<String> entries, List<String> bounds) {
        return entries.stream().filter(entry -> bounds.stream().anyMatch(bound -> kind.covers(bound, entry)));
    }

    private static Stream<GeneralName> bases(GeneralSubtree @Nullable [] subtrees) {
        return subtrees == null ? Stream.empty() : Arrays.stream(subtrees).map(GeneralSubtree::getBase);
    }
}
