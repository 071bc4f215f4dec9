package io.coseal.jca;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.roster.Roster;
import java.util.stream.Stream;

/**
 * Stands for a roster's history up to one generation. With it, a client can take the roster from the service, which it
 * does not trust.
 *
 * @param digest SHA-256 over the founding and each change, in hexadecimal
 */
record RosterPin(int generation, String digest) {
    static RosterPin of(Roster.History history) {
        String digests = Stream.concat(Stream.of(history.founding()), history.changes().stream())
                .map(signed -> signed.digest().hex())
                .collect(joining());
        return new RosterPin(
                history.changes().size(), Bytes.of(digests.getBytes(US_ASCII)).fingerprint());
    }

    static RosterPin parse(String text) {
        if (!text.matches("\\d{1,6}-[0-9a-f]{64}")) {
            throw new IllegalArgumentException("not a generation and a digest");
        }
        int hyphen = text.indexOf('-');
        return new RosterPin(Integer.parseInt(text.substring(0, hyphen)), text.substring(hyphen + 1));
    }

    /** Later changes count on the word of the pinned generation's administrators. */
    Roster open(Roster.History claimed) {
        Roster.History start = new Roster.History(
                claimed.founding(), claimed.changes().stream().limit(generation).toList());
        if (!of(start).equals(this)) {
            throw Problem.REFUSED.because(
                    "the service's roster is not the one that \"roster\" pins. Check \"urls\", or treat the service as compromised.");
        }
        Roster roster = Roster.of(start);
        roster.follow(claimed);
        return roster;
    }

    @Override
    public String toString() {
        return generation + "-" + digest;
    }
}
