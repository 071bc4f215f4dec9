package io.coseal.node.audit;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Who asked, as a log line has it. Released clients allow no new field there, so it is one text: "ann" signed the request,
 * "ann via service" signed an order that the service carried out, and "service for ann" is only the service's word.
 *
 * @param service the one that stood between the caller and the node
 * @param proven whether the node verified the caller's own signature
 */
public record Attribution(String caller, Optional<String> service, boolean proven) {
    private static final Pattern RELAYED = Pattern.compile("(\\S+) (via|for) (\\S+)");

    public static Attribution direct(String caller) {
        return new Attribution(caller, Optional.empty(), true);
    }

    public static Attribution parse(String text) {
        Matcher parts = RELAYED.matcher(text);
        if (!parts.matches()) {
            return direct(text);
        }
        boolean proven = parts.group(2).equals("via");
        return new Attribution(parts.group(proven ? 1 : 3), Optional.of(parts.group(proven ? 3 : 1)), proven);
    }

    /** Whoever signed the request itself. */
    public String requester() {
        return service.orElse(caller);
    }

    @Override
    public String toString() {
        return service.map(name -> proven ? caller + " via " + name : name + " for " + caller)
                .orElse(caller);
    }
}
