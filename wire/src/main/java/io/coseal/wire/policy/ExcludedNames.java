package io.coseal.wire.policy;

import io.coseal.wire.x509.HostPattern;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.util.List;

/**
 * The names that no certificate may hold, even if they are permitted. {@code "*"} excludes a whole kind.
 *
 * @param dns each a {@link HostPattern}
 * @param ip addresses or ranges
 * @param email whole addresses, or each a {@link HostPattern}
 * @param uri each a {@link HostPattern}
 * @param subjects distinguished names, whose attributes a subject may not all have
 */
public record ExcludedNames(
        List<String> dns, List<String> ip, List<String> email, List<String> uri, List<String> subjects) {
    public static final ExcludedNames NONE = new ExcludedNames(List.of(), List.of(), List.of(), List.of(), List.of());

    public ExcludedNames {
        PolicyLists.named(dns).forEach(HostPattern::parse);
        PolicyLists.named(ip).forEach(IpRange::parse);
        PolicyLists.named(email).filter(entry -> !Names.isMailbox(entry)).forEach(HostPattern::parse);
        PolicyLists.named(uri).forEach(HostPattern::parse);
        PolicyLists.named(subjects).forEach(Names::parse);
    }
}
