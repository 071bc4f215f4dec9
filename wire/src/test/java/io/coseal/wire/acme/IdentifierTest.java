package io.coseal.wire.acme;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifierTest {
    @ParameterizedTest
    @CsvSource({
        "WWW.Example.COM, www.example.com",
        "*.example.com, *.example.com",
        "intranet, intranet",
        "10.0.0.1, 10.0.0.1",
        "2001:DB8:0:0:1:0:0:1, 2001:db8::1:0:0:1",
        "2001:0:0:1:0:0:0:1, 2001:0:0:1::1",
        "2001:db8:0:1:1:1:1:1, 2001:db8:0:1:1:1:1:1",
        "0:0:0:0:0:0:0:1, ::1",
        "fd00:0:0:0:0:0:0:0, fd00::"
    })
    void eachNameHasOneSpelling(String given, String spelt) {
        assertThat(Identifier.ofHost(given).value()).isEqualTo(spelt);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "*",
                "a.*.example.com",
                "w*.example.com",
                "example.com.",
                "a_b.example.com",
                "a/b",
                "a@b",
                "10.0.0.1",
                "0x7f.1",
                "2130706433",
                "a b"
            })
    void aDnsNameIsPlainAndNoAddress(String name) {
        assertThatThrownBy(() -> new Identifier(Identifier.Type.DNS, name)).hasMessageContaining("is not a DNS name");
    }

    @Test
    void anyAddressSurvivesACertificate() {
        Random random = new Random(21);
        for (int round = 0; round < 2000; round++) {
            byte[] address = new byte[random.nextBoolean() ? 4 : 16];
            for (int i = 0; i < address.length; i++) {
                address[i] = (byte) (random.nextInt(4) == 0 ? random.nextInt() : 0);
            }
            GeneralName name = new GeneralName(GeneralName.iPAddress, new DEROctetString(address));
            assertThat(Identifier.of(name).toGeneralName()).isEqualTo(name);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"short", "../../../../../../../../admin", "AAAAAAAAAAAAAAAAAAAAAA.BBBB"})
    void aTokenCannotSteerTheRequestOrHoldTheAnswer(String token) {
        assertThatThrownBy(() -> new AcmeChallenge(
                        Identifier.ofHost("a.test"), AcmeChallenge.Method.HTTP, token, "A".repeat(43)))
                .hasMessageContaining("malformed");
    }

    @ParameterizedTest
    @CsvSource({"*.a.test, HTTP", "*.a.test, TLS_ALPN", "10.0.0.1, DNS"})
    void aMethodProvesOnlyWhatItCan(String name, AcmeChallenge.Method method) {
        assertThatThrownBy(() -> new AcmeChallenge(Identifier.ofHost(name), method, "A".repeat(22), "A".repeat(43)))
                .hasMessageContaining("cannot prove");
    }
}
