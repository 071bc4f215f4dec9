package io.coseal.wire.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Statement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    private static final Policy POLICY = Policy.standard("CN=Räksmörgås \\\"Root\\\"", PermittedNames.ANY);

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void aFileReadsTheSameInAnyEncodingAndAsciiNeedsNoMark(String charset, @TempDir Path folder) throws IOException {
        Policy ascii = Policy.standard("CN=Root", PermittedNames.ANY);
        for (Policy policy : List.of(POLICY, ascii)) {
            String text =
                    (policy.equals(ascii) ? "" : "\ufeff") + Json.pretty(policy).replace("\n", "\r\n");
            Path file = Files.write(folder.resolve("policy.json"), text.getBytes(charset));

            assertThat(DurableFiles.read(file, Policy.class)).isEqualTo(policy);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    "longestValidityDays":825 | "longestValidtyDays":825      | "longestValidtyDays" is not one of
    "longestValidityDays":825 | "longestValidityDays":"825"   | must be a whole number
    "longestValidityDays":825 | "longestValidityDays":null    | "longestValidityDays" is missing
    "version":1               | "version":2                   | reads only up to version 1
    "dns":["*"]               | "dns":["*.example.com"]       | permittedNames: '*.example.com' is not a domain
    "RSA",                    | "DSA",                        | "keyTypes[0]" must be one of
    "other":true              | "other":true,                 | not valid JSON
    "other":true              | "other":false,"other":true    | "other" appears twice
    """)
    void aMistakeIsNamed(String right, String wrong, String complaint) {
        assertThatThrownBy(() -> Json.read(Json.write(POLICY).replace(right, wrong), Policy.class))
                .isInstanceOf(CosealException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void aValueThatItsOwnClassRejectsIsRefusedLikeAnyOther() {
        record Positive(int value) {
            Positive {
                if (value < 1) {
                    throw new IllegalArgumentException();
                }
            }
        }
        assertThatThrownBy(() -> Json.read("{\"value\":0}", Positive.class))
                .isInstanceOf(CosealException.class)
                .hasMessage("not a valid Positive");
    }

    @Test
    void deepNestingIsRefused() {
        assertThatThrownBy(() -> Json.read("[".repeat(100_000), Policy.class))
                .hasMessageContaining("nested more than 16");
    }

    @Test
    void oneKindOfStatementIsNeverReadAsAnother() {
        byte[] receipt = Json.bytes(new Statement.Receipt(Bytes.EMPTY, Bytes.EMPTY));
        assertThatThrownBy(() -> Json.read(receipt, Statement.Login.class)).hasMessageContaining("must be a Login");
    }

    @Test
    void aMutatedDocumentIsReadOrRefusedButNeverCrashesTheReader() {
        byte[] valid =
                Json.bytes(new Proposal(Bytes.EMPTY, Optional.of("k"), 1, 2, Instant.EPOCH, new Act.SetPolicy(POLICY)));
        Random random = new Random(1);
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            byte[] mutant = valid.clone();
            mutant[random.nextInt(valid.length)] = valid[random.nextInt(valid.length)];
            Throwable thrown = catchThrowable(() -> Json.read(mutant, Statement.class));
            if (thrown != null) {
                assertThat(thrown).isInstanceOf(CosealException.class);
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(4000);
    }

    @Test
    void aFileThatDeclaresAnUnknownEncodingIsRefused(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("policy.json"), "<?xml version='1.0' encoding='unknown'?>");

        assertThatThrownBy(() -> DurableFiles.read(file, Policy.class)).hasMessageContaining("Save it as UTF-8");
    }
}
