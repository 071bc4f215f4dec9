package io.coseal.signer.store;

import io.coseal.client.Api;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Proposals, with the signatures that they have gathered. */
public final class ProposalRepository {
    private static final int MOST_LISTED = 200;

    /** After this long, whoever began to carry a proposal out must have died. */
    private static final Duration ABANDONED = Duration.ofMinutes(3);

    private final Database database;

    public ProposalRepository(Database database) {
        this.database = database;
    }

    public Optional<Api.ProposalEntry> find(String id) {
        return database.sql()
                .sql("SELECT * FROM proposal WHERE id = ?")
                .param(Text.requireName("a proposal", id))
                .query(ProposalRepository::read)
                .optional();
    }

    /** The newest first. */
    public List<Api.ProposalEntry> list(boolean onlyOpen) {
        return database.sql()
                .sql(
                        "SELECT * FROM proposal WHERE NOT ? OR (state IN ('WAITING', 'CUSTODY', 'RUNNING') AND expires >= ?) ORDER BY expires DESC LIMIT ?")
                .params(onlyOpen, Instant.now().getEpochSecond(), MOST_LISTED)
                .query(ProposalRepository::read)
                .list();
    }

    /** Stores the proposal, or adds its signatures to those stored. Gives them all. */
    public Signed merge(Signed proposal, Instant expires) {
        database.write(
                "INSERT INTO proposal VALUES (?, ?, 'WAITING', '', NULL, ?, 0) ON CONFLICT DO NOTHING",
                proposal.id(),
                Json.write(proposal),
                expires.getEpochSecond());
        return database.durably(() -> {
            String stored = database.sql()
                    .sql("SELECT signed FROM proposal WHERE id = ? FOR UPDATE")
                    .param(proposal.id())
                    .query(String.class)
                    .single();
            Signed merged = Json.read(stored, Signed.class).merge(proposal);
            database.sql()
                    .sql("UPDATE proposal SET signed = ? WHERE id = ?")
                    .params(Json.write(merged), proposal.id())
                    .update();
            return merged;
        });
    }

    /** True for just one of the callers who want to carry it out. */
    public boolean claim(String id) {
        long now = Instant.now().getEpochSecond();
        return database.write(
                        "UPDATE proposal SET state = 'RUNNING', claimed = ? WHERE id = ? AND (state IN ('WAITING', 'FAILED') OR (state = 'RUNNING' AND claimed < ?))",
                        now,
                        id,
                        now - ABANDONED.toSeconds())
                == 1;
    }

    public void done(String id, Api.Outcome outcome) {
        database.write(
                "UPDATE proposal SET state = 'DONE', detail = '', outcome = ? WHERE id = ?", Json.write(outcome), id);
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
        database.write(
                "UPDATE proposal SET state = ?, detail = ? WHERE id = ? AND state IN ('CUSTODY', 'RUNNING')",
                state.name(),
                detail,
                id);
    }

    public void reject(String id, String detail) {
        database.write(
                "UPDATE proposal SET state = 'REJECTED', detail = ? WHERE id = ? AND state IN ('WAITING', 'CUSTODY', 'FAILED')",
                detail,
                id);
    }

    private static Api.ProposalEntry read(ResultSet row, int number) throws SQLException {
        Api.ProposalState state = Api.ProposalState.valueOf(row.getString("state"));
        String detail = row.getString("detail");
        if ((state == Api.ProposalState.WAITING || state == Api.ProposalState.CUSTODY)
                && Database.time(row, "expires").isBefore(Instant.now())) {
            state = Api.ProposalState.EXPIRED;
        } else if (state == Api.ProposalState.RUNNING
                && Database.time(row, "claimed").plus(ABANDONED).isBefore(Instant.now())) {
            state = Api.ProposalState.FAILED;
            detail = "The service stopped while carrying it out. Approve it again to retry.";
        }
        return new Api.ProposalEntry(
                row.getString("id"),
                Json.read(row.getString("signed"), Signed.class),
                state,
                detail,
                Optional.ofNullable(row.getString("outcome")).map(json -> Json.read(json, Api.Outcome.class)));
    }
}
