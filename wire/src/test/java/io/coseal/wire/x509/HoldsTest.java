package io.coseal.wire.x509;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HoldsTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    @Test
    void copiesAgreeWhateverTheOrderOfTheirEntries() {
        Random random = new Random(20);
        List<RevocationReason> reasons = List.of(
                RevocationReason.CERTIFICATE_HOLD,
                RevocationReason.RELEASED,
                RevocationReason.SUPERSEDED,
                RevocationReason.KEY_COMPROMISE);
        for (int round = 0; round < 2000; round++) {
            List<Revocation> entries = new ArrayList<>(Stream.generate(() -> new Revocation(
                            "01",
                            START.plusSeconds(random.nextInt(3)),
                            reasons.get(random.nextInt(reasons.size())),
                            Optional.of(START.minusSeconds(random.nextInt(2))).filter(any -> random.nextBoolean())))
                    .limit(1 + random.nextInt(4))
                    .toList());
            Revocation merged = entries.stream().reduce(Revocation::merge).orElseThrow();
            Collections.shuffle(entries, random);

            assertThat(entries.stream().reduce(Revocation::merge)).contains(merged);
            assertThat(entries).allMatch(merged::covers);
            assertThat(merged.reason().isFinal())
                    .isEqualTo(entries.stream().anyMatch(entry -> entry.reason().isFinal()));
        }
    }

    @Test
    void everySerialOfEitherSignHasOneSpelling() {
        Random random = new Random(21);
        for (int bits = 0; bits <= 160; bits++) {
            BigInteger serial =
                    new BigInteger(bits, random).multiply(BigInteger.valueOf(random.nextBoolean() ? 1 : -1));

            assertThat(Serials.parse(Serials.hex(serial))).isEqualTo(serial);
            assertThat(Serials.isCanonical(Serials.hex(serial))).isTrue();
            assertThat(Serials.ofDecimal(serial.toString())).isEqualTo(Serials.hex(serial));
        }
        assertThat(Serials.canonical("-0x234")).isEqualTo("-0234");
    }

    @Test
    void anAddressNamesAPartitionOnlyIfNoClientCouldReadAnother() {
        assertThat(CrlPartitions.ofAddress("http://pki.example/crl/web~2~~17")).hasValue(17);
        assertThat(CrlPartitions.ofAddress("http://pki.example/web~~17.crl")).hasValue(17);
        assertThat(CrlPartitions.ofAddress("http://pki.example/crl/web~2")).hasValue(0);
        assertThat(List.of(
                        "web~~017",
                        "web~~1%37",
                        "web%7e~17",
                        "x~~5/../web",
                        "web~~1~~2",
                        "web~~17#",
                        "web~~",
                        "web~~~17",
                        "web~~12345"))
                .allMatch(path -> CrlPartitions.ofAddress("http://pki.example/crl/" + path)
                        .isEmpty());
        assertThat(List.of(1, 255, CrlPartitions.MOST))
                .allMatch(number -> CrlPartitions.ofSerial(Serials.hex(CrlPartitions.newSerialIn(number))) == number);
    }
}
