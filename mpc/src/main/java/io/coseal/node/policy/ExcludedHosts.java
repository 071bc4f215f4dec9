package io.coseal.node.policy;

import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.x509.HostPattern;
import io.coseal.wire.x509.NameFolding;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** One list of excluded hosts. A name is in it if any client might match it to one of them. */
final class ExcludedHosts {
    private record Entry(HostPattern pattern, List<String> labels) {}

    /** @param wild whether it could match any labels at all */
    private record Label(String text, boolean international, boolean wild) {
        static Label of(String written) {
            // Clients with a later Unicode may map an unassigned character to anything.
            return new Label(
                    NameFolding.caseless(written),
                    written.chars().anyMatch(c -> c >= 0x80),
                    written.contains("*") || !written.codePoints().allMatch(Character::isDefined));
        }

        /** The versions of IDNA disagree on which ASCII form a label has. */
        boolean mightBe(String label) {
            return text.equals(label) || (international && label.startsWith("xn--"));
        }
    }

    private final boolean all;
    private final List<Entry> entries;

    ExcludedHosts(List<String> patterns) {
        all = patterns.contains(PermittedNames.WILDCARD);
        Stream<HostPattern> parsed = all ? Stream.empty() : patterns.stream().map(HostPattern::parse);
        entries = parsed.map(
                        pattern -> new Entry(pattern, List.of(pattern.domain().split("\\.", 0))))
                .toList();
    }

    boolean mightHave(String host) {
        if (entries.isEmpty()) {
            return all;
        }
        // The split drops dots at the end.
        List<Label> labels = Arrays.stream(NameFolding.text(host).split("\\.", 0))
                .map(Label::of)
                .toList();
        return entries.stream().anyMatch(entry -> mightMatch(labels, entry));
    }

    private static boolean mightMatch(List<Label> host, Entry entry) {
        for (int fromEnd = 1; fromEnd <= entry.labels.size(); fromEnd++) {
            if (fromEnd > host.size()) {
                return false;
            }
            Label label = host.get(host.size() - fromEnd);
            // Some clients let a wildcard stand for several labels.
            if (label.wild) {
                return true;
            }
            if (!label.mightBe(entry.labels.get(entry.labels.size() - fromEnd))) {
                return false;
            }
        }
        return host.size() == entry.labels.size() ? entry.pattern.itself() : entry.pattern.below();
    }
}
