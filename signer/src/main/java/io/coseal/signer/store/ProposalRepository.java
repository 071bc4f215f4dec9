package io.coseal.signer.store;

import io.coseal.client.Api;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Proposals, with the signatures that they have gathered. */
@Component
public record ProposalRepository(Database database, Clock clock) {
    private static final int MOST_LISTED = 200;

    /** After this long with no sign of life, whoever began to carry a proposal out must have died. */
    private static final Duration ABANDONED = Duration.ofMinutes(3);

    public Optional<Api.ProposalEntry> find(String id) {
        return database.first(this::read, "SELECT * FROM proposal WHERE id = ?", Text.requireName("a proposal", id));
    }

    /** The newest first. */
    public List<Api.ProposalEntry> list(boolean onlyOpen) {
        String query =
                "SELECT * FROM proposal WHERE NOT ? OR (state IN ('WAITING', 'CUSTODY', 'RUNNING') AND expires >= ?)"
                        + " ORDER BY expires DESC LIMIT ?";
        return database.listEach(this::read, query, onlyOpen, clock.instant(), MOST_LISTED)
                .readable();
    }

    /** Stores the proposal, or adds its signatures to those stored. Gives them all. */
    public Signed merge(Signed proposal, Instant expires) {
        database.write(
                "INSERT INTO proposal VALUES (?, ?, 'WAITING', '', NULL, ?, 0) ON CONFLICT DO NOTHING",
                proposal.id(),
                proposal,
                expires);
        return database.durably(() -> {
            // The update locks the row against other replicas.
            database.write("UPDATE proposal SET signed = signed WHERE id = ?", proposal.id());
            Signed merged = find(proposal.id()).orElseThrow().proposal().merge(proposal);
            database.write("UPDATE proposal SET signed = ? WHERE id = ?", merged, proposal.id());
            return merged;
        });
    }

    /** True for just one of the callers who want to carry it out. */
    public boolean claim(String id) {
        Instant now = clock.instant();
        String statement = "UPDATE proposal SET state = 'RUNNING', claimed = ? WHERE id = ?"
                + " AND (state IN ('WAITING', 'FAILED') OR (state = 'RUNNING' AND claimed < ?))";
        return database.write(statement, now, id, now.minus(ABANDONED)) == 1;
    }

    public void renewClaim(String id) {
        database.write("UPDATE proposal SET claimed = ? WHERE id = ? AND state = 'RUNNING'", clock.instant(), id);
    }

    public void done(String id, Api.Outcome outcome) {
        database.write("UPDATE proposal SET state = 'DONE', detail = '', outcome = ? WHERE id = ?", outcome, id);
    }

    public void failed(String id, String cause) {
        database.write("UPDATE proposal SET state = 'FAILED', detail = ? WHERE id = ?", cause, id);
    }

    /** Leaves it to the custodians, unless they have been quicker. */
    public void park(String id, String detail) {
        database.write(
                "UPDATE proposal SET state = 'CUSTODY', detail = ? WHERE id = ? AND state = 'RUNNING'", detail, id);
    }

    public void lapse(String id, Api.ProposalState state, String detail) {
        String statement = "UPDATE proposal SET state = ?, detail = ? WHERE id = ? AND state IN ('CUSTODY', 'RUNNING')";
        database.write(statement, state, detail, id);
    }

    public void reject(String id, String detail) {
        database.write(
                "UPDATE proposal SET state = 'REJECTED', detail = ? WHERE id = ? AND state IN ('WAITING', 'CUSTODY', 'FAILED')",
                detail,
                id);
    }

    private Api.ProposalEntry read(ResultSet row) throws SQLException {
        Api.ProposalState state = Api.ProposalState.valueOf(row.getString("state"));
        String detail = row.getString("detail");
        if ((state == Api.ProposalState.WAITING || state == Api.ProposalState.CUSTODY)
                && Database.time(row, "expires").isBefore(clock.instant())) {
            state = Api.ProposalState.EXPIRED;
        } else if (state == Api.ProposalState.RUNNING
                && Database.time(row, "claimed").plus(ABANDONED).isBefore(clock.instant())) {
            state = Api.ProposalState.FAILED;
            detail = "The service stopped while carrying it out. Approve it again to retry.";
        }
        Signed signed = Json.read(row.getString("signed"), Signed.class);
        Optional<Api.Outcome> outcome = Database.json(row, "outcome", Api.Outcome.class);
        return new Api.ProposalEntry(row.getString("id"), signed, state, detail, outcome);
    }
}
