package io.coseal.node.acme;

import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.xbill.DNS.CAARecord;

/** RFC 8659. No parameter is known here, so a record that has any permits nothing. */
final class CaaCheck {
    private static final int CRITICAL = 0x80;
    private static final Set<String> KNOWN_TAGS = Set.of("issue", "issuewild", "iodef", "issuemail");

    private CaaCheck() {}

    /** §3: the records nearest to the name count. */
    static void require(Identifier name, String identity, DnsLookup dns) {
        List<String> labels = List.of(name.withoutWildcard().value().split("\\."));
        for (int first = 0; first < labels.size(); first++) {
            String domain = String.join(".", labels.subList(first, labels.size()));
            List<CAARecord> records = dns.caaAt(domain);
            if (!permit(records, name.isWildcard(), identity)) {
                throw new UnmetChallenge(
                        AcmeChallenge.Fault.CAA,
                        "the CAA records of " + domain + " do not let " + identity + " issue for " + name.value());
            }
            if (!records.isEmpty()) {
                return;
            }
        }
    }

    private static boolean permit(List<CAARecord> records, boolean wildcard, String identity) {
        if (records.stream()
                .anyMatch(each -> (each.getFlags() & CRITICAL) != 0
                        && !KNOWN_TAGS.contains(each.getTag().toLowerCase(Locale.ROOT)))) {
            return false;
        }
        List<String> forWildcards = wildcard ? issuersIn(records, "issuewild") : List.of();
        List<String> issuers = forWildcards.isEmpty() ? issuersIn(records, "issue") : forWildcards;
        return issuers.isEmpty() || issuers.stream().anyMatch(identity::equalsIgnoreCase);
    }

    private static List<String> issuersIn(List<CAARecord> records, String tag) {
        return records.stream()
                .filter(each -> each.getTag().equalsIgnoreCase(tag))
                .map(each -> each.getValue().strip().replaceFirst(";$", "").strip())
                .toList();
    }
}
