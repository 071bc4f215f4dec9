package io.coseal.signer.x509;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.coseal.mpc.testing.JsonMutator;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.PolicyFile;
import io.coseal.wire.x509.HostPattern;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Our own parsers of text and files read a spoiled input or refuse it by name. None fails in any other way. */
class ParserFuzzTest {
    private static final int MUTANTS = 2000;
    private static final String PUNCTUATION = " .,:;/=+*@#%\\\"'<>[]-_0aF\n\0\u3002\ud800";
    private static final Path FIXTURES = Path.of("../src/test/fixtures");

    static Stream<Arguments> texts() {
        return Stream.of(
                text("a serial", Serials::parse, "serial=0x1A:2b:3c"),
                text(
                        "an IPv4 range",
                        range -> IpRange.parse(IpRange.parse(range).toString()),
                        "10.1.0.0/255.255.0.0"),
                text(
                        "an IPv6 range",
                        range -> IpRange.parse(IpRange.parse(range).toString()),
                        "2001:db8::10.0.0.1/64"),
                text("a host pattern", HostPattern::parse, ".a-b.example.com"),
                text(
                        "a distinguished name",
                        name -> Names.format(Names.parse(name)),
                        "CN=a\\,b+UID=#0c0161,2.5.4.10=\"c\",C=US"),
                text("a constraint on addresses", CaConstraints::parse, "IP:10.0.0.0/8"),
                text("a constraint on subjects", CaConstraints::parse, "DN:O=Example,C=US"),
                text("a constraint on mailboxes", CaConstraints::parse, "email:.example.com"));
    }

    static Stream<Arguments> files() throws IOException {
        byte[] certificate = Files.readAllBytes(FIXTURES.resolve("v1/root.pem"));
        return Stream.of(
                file("a certificate in PEM", Certificates::read, certificate),
                file("a certificate in UTF-16", Certificates::read, new String(certificate, UTF_8).getBytes(UTF_16)),
                file(
                        "a certificate in DER",
                        Certificates::read,
                        Pem.blocks(certificate).get(0).der().toArray()),
                file(
                        "a call",
                        CallEnvelope::decode,
                        CallEnvelope.of(new Call.Status()).encode()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("texts")
    void spoiledTextIsReadOrRefused(String kind, Consumer<String> parser, String valid) {
        fuzz(parser, valid, ParserFuzzTest::retype);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("files")
    void spoiledBytesAreReadOrRefused(String kind, Consumer<byte[]> parser, byte[] valid) {
        fuzz(parser, valid, JsonMutator::mutate);
    }

    @ParameterizedTest
    @ValueSource(strings = {":", ":4", "1:", "1::2:", ":1::2"})
    void aSingleColonAtAnEndMakesNoAddress(String text) {
        assertThat(IpRange.isAddress(text)).isFalse();
        assertThat(IpRange.isAddress("::" + text.replace(":", ""))).isTrue();
    }

    @Test
    void aSpoiledPolicyFileIsReadOrRefused() throws IOException {
        fuzz(
                json -> Json.read(json, PolicyFile.class).policy().restrictions(),
                Files.readString(FIXTURES.resolve("restrictions-v1/policy.json")),
                JsonMutator::mutate);
    }

    private static <T> void fuzz(Consumer<T> parser, T valid, BiFunction<T, Random, T> spoil) {
        parser.accept(valid);
        Random random = new Random(14);
        int refused = 0;
        for (int i = 0; i < MUTANTS; i++) {
            T mutant = spoil.apply(valid, random);
            Throwable thrown = catchThrowable(() -> parser.accept(mutant));
            if (thrown != null) {
                assertThat(thrown).as("mutant %d: %.200s", i, mutant).isInstanceOf(CosealException.class);
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    private static String retype(String text, Random random) {
        StringBuilder changed = new StringBuilder(text);
        for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
            int at = random.nextInt(changed.length() + 1);
            char typed = PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length()));
            changed.replace(at, at + random.nextInt(4), String.valueOf(typed).repeat(random.nextInt(3)));
        }
        return changed.toString();
    }

    private static Arguments text(String kind, Consumer<String> parser, String valid) {
        return arguments(kind, parser, valid);
    }

    private static Arguments file(String kind, Consumer<byte[]> parser, byte[] valid) {
        return arguments(kind, parser, valid);
    }
}
