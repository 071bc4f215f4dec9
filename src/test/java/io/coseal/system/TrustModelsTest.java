package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.cluster.HomeFolder;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A CA under each trust model, on real processes. {@link IssuingTest} has the majority's. */
class TrustModelsTest {
    private static final List<String> CUSTODIANS = List.of("ann", "bob");

    private static Path folder;
    private static Operator operator;
    private static Path passphrase;

    @BeforeAll
    static void start(@TempDir Path temporary) {
        folder = temporary;
        operator = new Operator(new HomeFolder(folder.resolve("operator")));
        operator.run("cluster init --nodes 2 --provider --combiner").ok();
        operator.run("cluster up").ok();
    }

    @AfterAll
    static void stop() {
        operator.run("cluster down").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"threshold", "combiner"})
    void aCaIssuesWhatOpenSslVerifies(String trust) {
        Path root =
                operator.createCa(trust, "--alg", "ML-DSA-44", "--trust", trust, "--accept-combiner-can-compute-key");

        Path leaf = operator.save("issue --ca " + trust + " --csr", operator.request("/CN=www.example.com"));

        Tool.openssl().run("verify -check_ss_sig -CAfile", root, leaf).ok();
    }

    @Test
    void custodiansMakeARootAndSignItsCrl() {
        passphrase = operator.file("correct horse battery".getBytes(UTF_8));
        List<Path> cards = CUSTODIANS.stream()
                .map(name -> custodian(name).save("identity custodian " + name + " --new-passphrase-file", passphrase))
                .toList();
        operator.run("roster change --add", cards.get(0), "--add", cards.get(1)).ok();
        Path roster = operator.save("roster export");
        String fingerprint = operator.home().roster().current().fingerprint();
        CUSTODIANS.forEach(name -> custodian(name)
                .run("roster install", roster, "--fingerprint", fingerprint)
                .ok());
        operator.run("cluster up").ok();
        String init = "ca init held --alg ML-DSA-44 --subject CN=Held --trust custodian --threshold 2 --no-wait";

        // The key, their shares of it, and the root's own certificate.
        for (int step = 0; step < 3; step++) {
            answerWhatWaits(init);
        }
        answerWhatWaits("crl --ca held");

        Path root = operator.save("ca cert held");
        Tool.openssl()
                .run("verify -check_ss_sig -crl_check -CAfile", root, "-CRLfile", operator.save("crl --ca held"), root)
                .ok();
    }

    private static void answerWhatWaits(String command) {
        String sitting = operator.run(command).refused().replaceFirst("(?s).*?sitting (\\w{32}).*", "$1");
        CUSTODIANS.forEach(name -> custodian(name)
                .run("custodian answer " + sitting + " --yes --passphrase-file", passphrase)
                .ok());
    }

    private static Operator custodian(String name) {
        return new Operator(new HomeFolder(folder.resolve(name)));
    }
}
