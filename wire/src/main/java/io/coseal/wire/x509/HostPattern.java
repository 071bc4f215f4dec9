package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.util.Locale;

/** Some of the hosts in a domain: {@code example.com} and all below it, {@code .example.com} or {@code =example.com}. */
public record HostPattern(String domain, boolean itself, boolean below) {
    public static HostPattern parse(String text) {
        boolean onlyBelow = text.startsWith(".");
        boolean onlyItself = text.startsWith("=");
        String domain = onlyBelow || onlyItself ? text.substring(1) : text;
        if (!Names.isHostName(domain)) {
            throw Problem.INVALID.because("'" + Text.brief(text) + "' is not a domain. Write example.com for it and all"
                    + " below it, .example.com for only those below, or =example.com for that host alone.");
        }
        return new HostPattern(domain.toLowerCase(Locale.ROOT), !onlyBelow, !onlyItself);
    }

    /** Whether every host of the other is one of these. */
    public boolean covers(HostPattern other) {
        return domain.equals(other.domain)
                ? (itself || !other.itself) && (below || !other.below)
                : below && other.domain.endsWith("." + domain);
    }

    /** The hosts in the domain that this leaves out. */
    public HostPattern rest() {
        return new HostPattern(domain, !itself, !below);
    }

    @Override
    public String toString() {
        return (itself ? below ? "" : "=" : ".") + domain;
    }
}
