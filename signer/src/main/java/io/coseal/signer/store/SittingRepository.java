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
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Sittings, and the custodians' answers to them. */
public final class SittingRepository {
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
            Purpose errand,
            Optional<Bytes> result,
            String detail) {
        public Sitting sitting() {
            return notice.sitting();
        }

        public Row in(SittingApi.State next, String why) {
            return new Row(id, next, notice, errand, result, why);
        }

        public Row madeWith(Bytes made) {
            return new Row(id, SittingApi.State.MADE, notice, errand, Optional.of(made), "");
        }

        public Row collecting(Reply.NewShares dealt) {
            return new Row(
                    id,
                    SittingApi.State.COLLECTING,
                    new SittingNotice(notice.roster(), sitting(), notice.inboxes(), Optional.of(dealt)),
                    errand,
                    result,
                    "");
        }
    }

    private final Database database;

    public SittingRepository(Database database) {
        this.database = database;
    }

    public void add(String subject, SittingNotice notice, Purpose errand) {
        database.write(
                "INSERT INTO sitting VALUES (?, ?, 'OPEN', ?, 0, ?, ?, NULL, '')",
                notice.sitting().id(),
                subject,
                System.currentTimeMillis(),
                Json.write(notice),
                Json.write(errand));
    }

    public Optional<Row> find(String id) {
        return database.sql()
                .sql("SELECT * FROM sitting WHERE id = ?")
                .param(Text.requireName("a sitting", id))
                .query(SittingRepository::read)
                .optional();
    }

    public Optional<Row> latestOn(String subject) {
        return database.sql()
                .sql("SELECT * FROM sitting WHERE subject = ? ORDER BY opened DESC LIMIT 1")
                .param(subject)
                .query(SittingRepository::read)
                .optional();
    }

    /** The oldest first. */
    public List<Row> unfinished() {
        return database.sql()
                .sql("SELECT * FROM sitting WHERE state IN ('OPEN', 'COLLECTING', 'MADE') ORDER BY opened")
                .query(SittingRepository::read)
                .list();
    }

    /** False if the custodian has answered at this step already. */
    public boolean addAnswer(Row row, String custodian, Signed answer) {
        return database.write(
                        "INSERT INTO sitting_answer VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                        row.id,
                        row.state.name(),
                        custodian,
                        Json.write(answer))
                == 1;
    }

    /** Those of the step that the row is at. */
    public List<Signed> answers(Row row) {
        return database.sql()
                .sql("SELECT signed FROM sitting_answer WHERE sitting = ? AND state = ? ORDER BY custodian")
                .params(row.id, row.state.name())
                .query((found, number) -> Json.read(found.getString(1), Signed.class))
                .list();
    }

    /** True for just one of those who want to take it further. */
    public boolean claim(Row row) {
        long now = Instant.now().getEpochSecond();
        return database.write(
                        "UPDATE sitting SET next_try = ? WHERE id = ? AND state = ? AND next_try <= ?",
                        now + ABANDONED.toSeconds(),
                        row.id,
                        row.state.name(),
                        now)
                == 1;
    }

    public void retryLater(Row row, Duration pause, String why) {
        database.write(
                "UPDATE sitting SET next_try = ?, detail = ? WHERE id = ?",
                Instant.now().plus(pause).getEpochSecond(),
                why,
                row.id);
    }

    /** Takes the row to its next state, and says so, unless someone has changed that meanwhile. */
    public boolean move(Row from, Row to) {
        int moved = database.write(
                "UPDATE sitting SET state = ?, notice = ?, result = ?, detail = ?, next_try = 0 WHERE id = ? AND state = ?",
                to.state.name(),
                Json.write(to.notice),
                to.result.map(Bytes::toArray).orElse(null),
                to.detail,
                from.id,
                from.state.name());
        database.write("DELETE FROM sitting_answer WHERE sitting = ? AND state = ?", from.id, from.state.name());
        return moved == 1;
    }

    private static Row read(ResultSet row, int number) throws SQLException {
        return new Row(
                row.getString("id"),
                SittingApi.State.valueOf(row.getString("state")),
                Json.read(row.getString("notice"), SittingNotice.class),
                Json.read(row.getString("errand"), Purpose.class),
                Database.bytes(row, "result"),
                row.getString("detail"));
    }
}
