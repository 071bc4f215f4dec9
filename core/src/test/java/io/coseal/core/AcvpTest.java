package io.coseal.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcvpTest {
    private record Suite(List<Group> testGroups) {}

    private record Group(String parameterSet, String signatureInterface, String preHash, List<Case> tests) {}

    private record Case(
            int tcId,
            String seed,
            String pk,
            String sk,
            String message,
            String context,
            String mu,
            String rnd,
            String signature) {}

    @Test
    void keyGenerationMatchesNist() throws IOException {
        int checked = 0;
        for (Group group : groups("ML-DSA-keyGen-FIPS204.json.gz")) {
            for (Case test : group.tests()) {
                SingleSigner signer = SingleSigner.generate(ParameterSet.named(group.parameterSet()), hex(test.seed()));
                assertThat(signer.publicKey().encode()).isEqualTo(hex(test.pk()));
                assertThat(signer.encode()).isEqualTo(hex(test.sk()));
                checked++;
            }
        }
        assertThat(checked).isEqualTo(75);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ML-DSA-sigGen-FIPS204.json.gz", "ML-DSA-sigGen-FIPS204-tr1-seed.json.gz"})
    void everySignatureThatIsNotPreHashedMatchesNist(String file) throws IOException {
        int checked = 0;
        for (Group group : groups(file)) {
            ParameterSet params = ParameterSet.named(group.parameterSet());
            for (Case test : "preHash".equals(group.preHash()) ? List.<Case>of() : group.tests()) {
                SingleSigner signer = test.sk() == null
                        ? SingleSigner.generate(params, hex(test.seed()))
                        : SingleSigner.decode(params, hex(test.sk()));
                byte[] rnd = test.rnd() == null ? new byte[32] : hex(test.rnd());
                assertThat(signer.sign(mu(signer, group, test), rnd))
                        .as("case %d", test.tcId())
                        .isEqualTo(hex(test.signature()));
                checked++;
            }
        }
        assertThat(checked).isEqualTo(270);
    }

    @Test
    void rejectionCasesMatchNistAndReachEveryPath() throws Exception {
        Set<SingleSigner.Rejection> reached = EnumSet.noneOf(SingleSigner.Rejection.class);
        List<String> rows = Files.readAllLines(Prerequisites.vectors("acvp/ML-DSA-rejection-kats.tsv"));
        for (String row : rows.subList(1, rows.size())) {
            String[] cells = row.split("\t");
            SingleSigner signer = SingleSigner.generate(ParameterSet.named(cells[1]), hex(cells[3]));
            byte[] signature = signer.sign(signer.internalMu(hex(cells[5])), new byte[32], reached::add);
            assertThat(MessageDigest.getInstance("SHA-256").digest(signature)).isEqualTo(hex(cells[6]));
        }
        assertThat(reached).containsExactly(SingleSigner.Rejection.values());
    }

    private static byte[] mu(SingleSigner signer, Group group, Case test) {
        if (test.mu() != null) {
            return hex(test.mu());
        }
        return group.signatureInterface().equals("internal")
                ? signer.internalMu(hex(test.message()))
                : signer.publicKey().mu(hex(test.context()), hex(test.message()));
    }

    private static List<Group> groups(String file) throws IOException {
        try (Reader reader = new InputStreamReader(
                new GZIPInputStream(Files.newInputStream(Prerequisites.vectors("acvp/" + file))), UTF_8)) {
            return new Gson().fromJson(reader, Suite.class).testGroups();
        }
    }

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text);
    }
}
