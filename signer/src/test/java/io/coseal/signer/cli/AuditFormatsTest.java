package io.coseal.signer.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.admin.AuditTrail;
import java.io.IOException;
import java.io.StringReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AuditFormatsTest {
    private static final Instant NOW = Instant.parse("2030-01-31T12:00:00Z");

    @ParameterizedTest
    @ValueSource(
            strings = {"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "\r\n=1", "\uff1d1", "a;=1", "a\";\"=1", "\",=1"
            })
    void noCellStartsAFormulaWhicheverWayTheLineIsSplit(String hostile) throws IOException {
        Optional<String> text = Optional.of(hostile);
        String csv = EventFormats.csv(List.of(new AuditTrail.Event(
                NOW,
                AuditTrail.Kind.ISSUED,
                text,
                text,
                text,
                text,
                Optional.empty(),
                List.of(hostile),
                text,
                List.of(hostile),
                hostile,
                List.of(1),
                true)));

        List<CSVRecord> rows = CSVFormat.RFC4180.parse(new StringReader(csv)).getRecords();
        assertThat(rows).hasSize(2).allMatch(row -> row.size() == 13);
        assertThat(Stream.concat(
                        rows.get(1).stream(), Stream.of(csv.replace("\"", "").split(";"))))
                .noneMatch(cell -> cell.matches("(?s)\\s*[=+@\uff1d-].*"));
    }

    @ParameterizedTest
    @CsvSource({
        "2030-01-01, 2030-01-01T00:00:00Z",
        "2030-01-01T08:30, 2030-01-01T08:30:00Z",
        "2030-01-01 08:30:15, 2030-01-01T08:30:15Z",
        "2030-01-01T08:30:15.5+02:00, 2030-01-01T06:30:15.500Z",
        "2030-01-01T08:30:15Z, 2030-01-01T08:30:15Z",
        "36h, 2030-01-30T00:00:00Z"
    })
    void aTimeIsReadAsPeopleWriteIt(String text, Instant meant) {
        assertThat(new TimeConverter().convert(text).from(NOW)).isEqualTo(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "yesterday", "2030-02-30", "0d", "31/01/2030"})
    void anyOtherIsRefusedWithAnExample(String text) {
        assertThatThrownBy(() -> new TimeConverter().convert(text)).hasMessageContaining("write a time such as");
    }
}
