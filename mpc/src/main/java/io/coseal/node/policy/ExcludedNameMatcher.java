package io.coseal.node.policy;

import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.NameFolding;
import io.coseal.wire.x509.Names;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.OtherName;

/** A policy's excluded names, parsed once. Each question is whether any client might read a name as one of them. */
final class ExcludedNameMatcher {
    private record Mailbox(String user, ExcludedHosts host) {}

    private final ExcludedNames names;
    private final ExcludedHosts dns;
    private final ExcludedHosts email;
    private final ExcludedHosts uri;
    private final List<Mailbox> mailboxes;
    private final List<IpRange> ranges;
    private final List<Set<NameFolding.Attribute>> subjects;

    ExcludedNameMatcher(ExcludedNames names) {
        this.names = names;
        dns = new ExcludedHosts(names.dns());
        email = new ExcludedHosts(
                names.email().stream().filter(entry -> !Names.isMailbox(entry)).toList());
        uri = new ExcludedHosts(names.uri());
        mailboxes = names.email().stream()
                .filter(Names::isMailbox)
                .map(entry -> new Mailbox(user(entry), new ExcludedHosts(List.of("=" + domain(entry)))))
                .toList();
        ranges = named(names.ip()).map(IpRange::parse).toList();
        subjects = named(names.subjects())
                .map(Names::parse)
                .map(NameFolding::attributes)
                .toList();
    }

    boolean mightHaveHost(String host) {
        return dns.mightHave(host);
    }

    boolean hasSomeAddress() {
        return !names.ip().isEmpty();
    }

    boolean hasAddress(byte[] address) {
        return names.ip().contains(PermittedNames.WILDCARD)
                || ranges.stream().anyMatch(range -> range.contains(address));
    }

    /** With two @ in it, clients differ on where its domain starts. */
    boolean mightHaveMailbox(String written) {
        String address = NameFolding.text(written);
        if (address.indexOf('@') != address.lastIndexOf('@')) {
            return !names.email().isEmpty();
        }
        String user = user(address);
        return email.mightHave(domain(address))
                || mailboxes.stream()
                        .anyMatch(mailbox -> mailbox.user.equals(user) && mailbox.host.mightHave(domain(address)));
    }

    /** Some clients take a URI's host for the server's name. Others find a host in sip:, mailto: or https:/ too. */
    boolean mightHaveUri(URI name) {
        if (name.getHost() == null) {
            return !names.uri().isEmpty()
                    || (!name.getScheme().equalsIgnoreCase("urn")
                            && !Stream.of(names.dns(), names.ip(), names.email())
                                    .allMatch(List::isEmpty));
        }
        return uri.mightHave(name.getHost()) || dns.mightHave(name.getHost());
    }

    /** Such as a UPN, an internationalised mailbox or a service's name, which are text with a domain at the end. */
    boolean mightHaveOther(OtherName name) {
        if (!(name.getValue() instanceof ASN1String)) {
            return false;
        }
        String text = NameFolding.text(Names.text(name.getValue()));
        return text.contains("@") ? mightHaveMailbox(text) : mightHaveHost(text);
    }

    boolean mightHaveSubject(X500Name subject) {
        return names.subjects().contains(PermittedNames.WILDCARD)
                || subjects.stream().anyMatch(NameFolding.attributes(subject)::containsAll);
    }

    /** Quotes and backslashes only change how it is written. */
    private static String user(String address) {
        return NameFolding.caseless(address.substring(0, Math.max(0, address.indexOf('@'))))
                .replace("\"", "")
                .replace("\\", "");
    }

    private static String domain(String address) {
        return address.substring(address.indexOf('@') + 1);
    }

    private static Stream<String> named(List<String> entries) {
        return entries.stream().filter(entry -> !entry.equals(PermittedNames.WILDCARD));
    }
}
