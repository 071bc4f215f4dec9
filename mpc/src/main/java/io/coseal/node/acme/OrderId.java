package io.coseal.node.acme;

import io.coseal.wire.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names an ACME order. It holds the order's expiry, so an account that signs the order's URL signs that too. */
public record OrderId(Instant expires, String random) {
    public static final Duration LIFETIME = Duration.ofDays(1);

    private static final Pattern FORM = Pattern.compile("([1-9][0-9]{0,11})-([0-9a-f]{32})");

    public static OrderId generate(Instant now) {
        return new OrderId(
                now.plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS),
                Bytes.random(16).hex());
    }

    public static Optional<OrderId> parse(String text) {
        return Optional.of(FORM.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new OrderId(Instant.ofEpochSecond(Long.parseLong(parts.group(1))), parts.group(2)));
    }

    @Override
    public String toString() {
        return expires.getEpochSecond() + "-" + random;
    }
}
