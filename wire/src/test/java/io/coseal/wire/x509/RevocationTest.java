package io.coseal.wire.x509;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.CosealException;
import io.coseal.wire.statement.Fact;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RevocationTest {
    @Test
    void copiesThatMergeTheSameRevocationsInAnyOrderAgree() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            List<Revocation> all = new ArrayList<>(random.longs(0, 1000)
                    .distinct()
                    .limit(4)
                    .mapToObj(second -> new Revocation(
                            "01", Instant.ofEpochSecond(second), RevocationReason.values()[random.nextInt(7)]))
                    .toList());
            Revocation merged = all.stream().reduce(Revocation::merge).orElseThrow();
            Collections.shuffle(all, random);

            assertThat(all.stream().reduce(Revocation::merge)).contains(merged);
            assertThat(all).allMatch(merged::covers).anyMatch(one -> one.time().equals(merged.time()));
            for (RevocationReason grave : List.of(RevocationReason.CA_COMPROMISE, RevocationReason.KEY_COMPROMISE)) {
                if (all.stream().anyMatch(one -> one.reason() == grave)) {
                    assertThat(merged.reason()).isIn(grave, RevocationReason.KEY_COMPROMISE);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "0001", "0A", "0x0a", "-1", ""})
    void aSerialHasOneSpelling(String serial) {
        assertThatThrownBy(() -> new Revocation(serial, Instant.EPOCH, RevocationReason.UNSPECIFIED))
                .isInstanceOf(CosealException.class);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1001})
    void aFactHoldsOneToAThousand(int count) {
        List<Revocation> entries =
                Collections.nCopies(count, new Revocation("01", Instant.EPOCH, RevocationReason.UNSPECIFIED));
        assertThatThrownBy(() -> new Fact.Revocations("key", entries, Optional.empty(), Optional.empty()))
                .hasMessageContaining("1 to 1000");
    }

    @Test
    void theQuickTestOfASerialsSpellingAgreesWithWritingItOut() {
        Random random = new Random(3);
        for (int i = 0; i < 20_000; i++) {
            BigInteger serial = new BigInteger(random.nextInt(169), random);
            String digits = serial.toString(16);
            assertThat(Serials.hex(serial)).isEqualTo("0".repeat(digits.length() % 2) + digits);
            for (String text : List.of(digits, "0" + digits, "00" + digits, digits.toUpperCase(Locale.ROOT))) {
                assertThat(Serials.isCanonical(text)).as(text).isEqualTo(text.equals(Serials.hex(serial)));
            }
        }
        assertThat(List.of("", "11".repeat(22), "-5", "0x")).noneMatch(Serials::isCanonical);
    }
}
