package io.coseal.signer.store;

import io.coseal.custodian.SittingNotice;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.Sitting;
import io.coseal.signer.api.SittingApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.json.TypeTag;
import io.coseal.wire.statement.Signed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Sittings, and the custodians' answers to them. */
@Component
public record SittingRepository(Database database, Clock clock) {
    /** After this long, whoever began to work on a sitting must have died. */
    private static final Duration ABANDONED = Duration.ofMinutes(3);

    /** What waits for a sitting's result. */
    public sealed interface Purpose {}

    /** The caller asks again. */
    @TypeTag("ForCaller")
    public record ForCaller() implements Purpose {}

    @TypeTag("ForProposal")
    public record ForProposal(String id) implements Purpose {}

    @TypeTag("ForCrl")
    public record ForCrl(String ca, CaRepository.StoredCrl crl) implements Purpose {}

    /** @param result a signature, or the JSON of a key's signed record */
    public record Row(
            String id,
            SittingApi.State state,
            SittingNotice notice,
            Purpose purpose,
            Optional<Bytes> result,
            String detail) {
        public Sitting sitting() {
            return notice.sitting();
        }

        public Row in(SittingApi.State next, String why) {
            return new Row(id, next, notice, purpose, result, why);
        }

        public Row madeWith(Bytes made) {
            return new Row(id, SittingApi.State.MADE, notice, purpose, Optional.of(made), "");
        }

        public Row collecting(Reply.NewShares dealt) {
            SittingNotice next = new SittingNotice(notice.roster(), sitting(), notice.inboxes(), Optional.of(dealt));
            return new Row(id, SittingApi.State.COLLECTING, next, purpose, result, "");
        }
    }

    public void add(String subject, SittingNotice notice, Purpose purpose) {
        String statement = "INSERT INTO sitting VALUES (?, ?, 'OPEN', ?, 0, ?, ?, NULL, '')";
        database.write(statement, notice.sitting().id(), subject, clock.millis(), notice, purpose);
    }

    public Optional<Row> find(String id) {
        return database.first(
                SittingRepository::read, "SELECT * FROM sitting WHERE id = ?", Text.requireName("a sitting", id));
    }

    public Optional<Row> latestOn(String subject) {
        return database.first(
                SittingRepository::read,
                "SELECT * FROM sitting WHERE subject = ? ORDER BY opened DESC LIMIT 1",
                subject);
    }

    /** The oldest first. */
    public List<Row> unfinished() {
        return database.listEach(
                        SittingRepository::read,
                        "SELECT * FROM sitting WHERE state IN ('OPEN', 'COLLECTING', 'MADE') ORDER BY opened")
                .readable();
    }

    /** False if the custodian has answered at this step already. */
    public boolean addAnswer(Row row, String custodian, Signed answer) {
        String statement = "INSERT INTO sitting_answer VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        return database.write(statement, row.id, row.state, custodian, answer) == 1;
    }

    /** Those of the step that the row is at. */
    public List<Signed> answers(Row row) {
        return database.list(
                found -> Json.read(found.getString(1), Signed.class),
                "SELECT signed FROM sitting_answer WHERE sitting = ? AND state = ? ORDER BY custodian",
                row.id,
                row.state.name());
    }

    /** True for just one of those who want to take it further. */
    public boolean claim(Row row) {
        Instant now = clock.instant();
        String statement = "UPDATE sitting SET next_try = ? WHERE id = ? AND state = ? AND next_try <= ?";
        return database.write(statement, now.plus(ABANDONED), row.id, row.state, now) == 1;
    }

    public void retryLater(Row row, Duration pause, String why) {
        Instant next = clock.instant().plus(pause);
        database.write("UPDATE sitting SET next_try = ?, detail = ? WHERE id = ?", next, why, row.id);
    }

    /** Takes the row to its next state, and says so, unless someone has changed that meanwhile. */
    public boolean move(Row from, Row to) {
        String statement = "UPDATE sitting SET state = ?, notice = ?, result = ?, detail = ?, next_try = 0"
                + " WHERE id = ? AND state = ?";
        int moved = database.write(statement, to.state, to.notice, to.result, to.detail, from.id, from.state);
        database.write("DELETE FROM sitting_answer WHERE sitting = ? AND state = ?", from.id, from.state.name());
        return moved == 1;
    }

    private static Row read(ResultSet row) throws SQLException {
        return new Row(
                row.getString("id"),
                SittingApi.State.valueOf(row.getString("state")),
                Json.read(row.getString("notice"), SittingNotice.class),
                Json.read(row.getString("errand"), Purpose.class),
                Database.bytes(row, "result"),
                row.getString("detail"));
    }
}
