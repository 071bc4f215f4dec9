package io.coseal.wire.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.CosealException;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.KeyPurposes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
    private static final Path STORED = Path.of(System.getProperty("coseal.root"), "src/test/fixtures/restrictions-v1");
    private static final Policy PLAIN = Policy.standard("CN=Example CA", PermittedNames.ANY);
    private static final Restrictions RULES = new Restrictions(
            new ExcludedNames(
                    List.of("secret.example.com"),
                    List.of("10.9.0.0/16"),
                    List.of("ceo@example.com"),
                    List.of(".example.org"),
                    List.of("OU=Board")),
            List.of("1.3.6.1.4.1.32473.1"),
            List.of("http://pki.example.com/crl/web"),
            false,
            true,
            true);

    @TempDir
    private Path folder;

    @Test
    void storedRestrictionsKeepTheirMeaningInBothForms() {
        assertThat(DurableFiles.read(STORED.resolve("signed-policy.json"), Policy.class)
                        .restrictions())
                .isEqualTo(RULES);
        // The standard policy has gained this purpose since the files were written.
        Policy stored = Json.read(
                        Json.write(PLAIN).replace(",\"" + KeyPurposes.SMART_CARD_LOGON + "\"", ""), Policy.class)
                .with(RULES);
        assertThat(PolicyFile.read(STORED.resolve("policy.json"))).isEqualTo(stored);
        assertThat(PolicyFile.read(STORED.resolve("signed-policy.json"))).isEqualTo(stored);
    }

    @Test
    void whatIsShownIsReadBackAsTheSamePolicy() throws IOException {
        for (Policy policy : List.of(PLAIN, PLAIN.with(RULES))) {
            assertThat(read(Json.pretty(PolicyFile.of(policy)))).isEqualTo(policy);
            assertThat(read(Json.pretty(PolicyFile.inFull(policy)))).isEqualTo(policy);
        }
        assertThat(Json.write(PolicyFile.of(PLAIN))).isEqualTo(Json.write(PLAIN));
        assertThat(Json.write(PolicyFile.of(PLAIN.with(RULES)))).doesNotContain("restrictions.invalid");
    }

    @Test
    void aFieldThatIsLeftOutRestrictsNothing() throws IOException {
        assertThat(read(withField(PLAIN, "\"excludedNames\":{\"dns\":[\"a.example.com\"]}"))
                        .restrictions())
                .isEqualTo(new Restrictions(
                        new ExcludedNames(List.of("a.example.com"), List.of(), List.of(), List.of(), List.of()),
                        List.of("*"),
                        List.of("*"),
                        true,
                        false,
                        true));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CN=Example CA | Example | not a distinguished name
            "requesters":["*"] | "requesters":["a b"] | a requester
            "longestValidityDays":825 | "longestValidityDays":0 | must be positive
            "longestStatusDays":30 | "longestStatusDays":0 | must be positive
            "longestResponderDays":30 | "longestResponderDays":-1 | must be positive
            :6000 | :0 | must be positive
            :2048 | :2047 | at least 2048
            keyAgreement | keyCertSign | need an approval
            keyAgreement | cRLSign | need an approval
            codeSigning | signing | neither a numeric OID
            "otherExtensions":[] | "otherExtensions":["x"] | not an OID
            "dns":["*"] | "dns":["*.example.com"] | covers all that is below it
            "email":["*"] | "email":["jo@"] | not a domain
            "ip":["*"] | "ip":["10.0.0.0/33"] | not an address
            secret.example.com | *.example.com | .example.com for only those below
            10.9.0.0/16 | example.com | not an address
            ceo@example.com | a@b@example.com | not a domain
            .example.org | https://example.org | not a domain
            OU=Board | Board | not a distinguished name
            1.3.6.1.4.1.32473.1 | any | not an OID
            http://pki | pki | not a URL
            """)
    void aMistakeIsRefusedWithItsCauseAndItsFile(String right, String wrong, String cause) {
        String written = Json.write(PolicyFile.of(PLAIN.with(RULES)));
        assertThat(written).contains(right);
        assertThatThrownBy(() -> read(written.replace(right, wrong)))
                .isInstanceOf(CosealException.class)
                .hasMessageContainingAll(cause, "policy.json");
    }

    @Test
    void aListOfRestrictionsHasAtMostAThousandEntries() {
        IntFunction<Restrictions> listing =
                n -> new Restrictions(ExcludedNames.NONE, Collections.nCopies(n, "1.2.3"), List.of(), true, true, true);
        assertThat(listing.apply(1000).policyOids()).hasSize(1000);
        assertThatThrownBy(() -> listing.apply(1001)).hasMessageContaining("over 1000 entries");
    }

    @Test
    void rulesThatAreGivenTwiceAreRefused() {
        Policy restricted = PLAIN.with(RULES);
        assertThatThrownBy(() -> read(withField(restricted, "\"urls\":[\"*\"]")))
                .hasMessageContaining("both as fields and inside");
        assertThatThrownBy(() -> read(Json.write(restricted)
                        .replace("\"email\":[\"*\",", "\"email\":[\"{} @restrictions.invalid\",")))
                .hasMessageContaining("Keep one");
    }

    @Test
    void aRuleOfALaterReleaseIsRefusedOnlyWhenItIsNeeded() {
        Policy later = Json.read(Json.write(PLAIN.with(RULES)).replace("exemptService", "laterRule"), Policy.class);
        assertThat(later.permittedNames().mailboxes()).containsExactly("*");
        assertThatThrownBy(later::restrictions).hasMessageContainingAll("laterRule", "Upgrade");
    }

    private static String withField(Policy policy, String field) {
        return "{" + field + "," + Json.write(policy).substring(1);
    }

    private Policy read(String json) throws IOException {
        return PolicyFile.read(Files.writeString(folder.resolve("policy.json"), json));
    }
}
