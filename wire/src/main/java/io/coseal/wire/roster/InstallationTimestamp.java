package io.coseal.wire.roster;

import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Dates a {@link Statement.Installation}, to which released clients would allow no new field. The administrator signs the
 * date apart. That signature goes along as an endorsement in the name "installed at TIME", which those clients pass over.
 */
public final class InstallationTimestamp {
    private static final String PREFIX = "installed at ";

    private InstallationTimestamp() {}

    public static Signed sign(Identity administrator, Statement.Installation installation, Instant time) {
        Signed signed = administrator.sign(installation);
        Signed date = administrator.sign(new Statement.InstallationDate(installation.cluster(), signed.digest(), time));
        Signed.Endorsement dated =
                new Signed.Endorsement(PREFIX + time, date.endorsements().get(0).signature());
        return signed.merge(new Signed(signed.statement(), List.of(dated)));
    }

    /** Empty unless one of today's administrators signed the date. Whoever relays an installation can drop it. */
    public static Optional<Instant> dateOf(Signed installation, Roster roster) {
        return installation.endorsements().stream()
                .filter(endorsement -> endorsement.signer().startsWith(PREFIX))
                .findFirst()
                .flatMap(endorsement -> timeIn(endorsement)
                        .filter(time -> isByAnAdministrator(
                                new Statement.InstallationDate(roster.cluster(), installation.digest(), time),
                                endorsement.signature(),
                                roster)));
    }

    private static Optional<Instant> timeIn(Signed.Endorsement endorsement) {
        try {
            return Optional.of(Instant.parse(endorsement.signer().substring(PREFIX.length())));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    private static boolean isByAnAdministrator(Statement date, Bytes signature, Roster roster) {
        List<Signed.Endorsement> byEach = roster.administrators().stream()
                .map(administrator -> new Signed.Endorsement(administrator.name(), signature))
                .toList();
        return !new Signed(Bytes.of(Json.bytes(date)), byEach)
                .signersAmong(roster.administrators())
                .isEmpty();
    }
}
