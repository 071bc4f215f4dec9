package io.coseal.wire.policy;

import io.coseal.wire.Problem;
import java.util.List;
import java.util.stream.Stream;

/** The lists in {@link Restrictions}. Apart from that record, so that its constants and theirs initialise in any order. */
final class PolicyLists {
    private static final int MOST_ENTRIES = 1000;

    private PolicyLists() {}

    /** The entries that are not {@code "*"}. */
    static Stream<String> named(List<String> entries) {
        if (entries.size() > MOST_ENTRIES) {
            throw Problem.INVALID.because("a list has over " + MOST_ENTRIES + " entries. Use fewer, and wider ones.");
        }
        return entries.stream().filter(entry -> !entry.equals(PermittedNames.WILDCARD));
    }
}
