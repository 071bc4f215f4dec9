package io.coseal.node.policy;

import static java.util.stream.Collectors.toSet;

import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.util.Strings;

/** A policy's permitted names, parsed once, so that a long list does not make each name slow to check. */
final class PermittedNameMatcher {
    /** Anything else, such as a slash, may end the host for some client. */
    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9_*\\x{80}-\\x{10ffff}-]+");

    private final Set<String> dns;
    private final Set<String> email;
    private final Set<String> uri;
    private final boolean anyAddress;
    private final List<IpRange> ranges;
    private final boolean anySubject;
    private final List<X500Name> subjects;

    PermittedNameMatcher(PermittedNames names) {
        dns = lowerCase(names.dns());
        email = lowerCase(names.mailboxes());
        uri = lowerCase(names.uri());
        anyAddress = names.ip().contains(PermittedNames.WILDCARD);
        ranges =
                anyAddress ? List.of() : names.ip().stream().map(IpRange::parse).toList();
        anySubject = names.subjects().contains(PermittedNames.WILDCARD);
        subjects = anySubject
                ? List.of()
                : names.subjects().stream().map(Names::parse).toList();
    }

    boolean hasHost(String host) {
        return dns.contains(PermittedNames.WILDCARD)
                || isWithin(host.endsWith(".") ? host.substring(0, host.length() - 1) : host, dns);
    }

    boolean hasEveryAddress() {
        return anyAddress;
    }

    boolean hasAddress(byte[] address) {
        return anyAddress || ranges.stream().anyMatch(range -> range.contains(address));
    }

    boolean hasMailbox(String address) {
        return email.contains(PermittedNames.WILDCARD)
                || (Names.isMailbox(address)
                        && (email.contains(Strings.toLowerCase(address))
                                || isWithin(address.substring(address.indexOf('@') + 1), email)));
    }

    /** A URI with no host, or with a user before it, fits no domain. */
    boolean hasUri(URI name) {
        return uri.contains(PermittedNames.WILDCARD)
                || (name.getHost() != null && name.getRawUserInfo() == null && isWithin(name.getHost(), uri));
    }

    boolean hasSubject(X500Name subject) {
        return anySubject || subjects.stream().anyMatch(base -> Names.isWithin(subject, base));
    }

    private static boolean isWithin(String host, Set<String> domains) {
        List<String> labels = List.of(Strings.toLowerCase(host).split("\\.", -1));
        return host.length() <= Names.LONGEST_HOST_NAME
                && labels.stream().allMatch(LABEL.asMatchPredicate())
                && IntStream.range(0, labels.size())
                        .anyMatch(i -> domains.contains(String.join(".", labels.subList(i, labels.size()))));
    }

    /** In ASCII only: Unicode's case folding would let a Kelvin sign pass for a k. */
    private static Set<String> lowerCase(List<String> entries) {
        return entries.stream().map(Strings::toLowerCase).collect(toSet());
    }
}
