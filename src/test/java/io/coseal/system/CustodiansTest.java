package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.statement.Helper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** An offline root from start to end, with real processes. Each command of a custodian ends before the next begins. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CustodiansTest {
    private static final List<String> FIVE = List.of("ann", "bob", "cy", "dee", "eve");
    private static final String INIT_ROOT =
            "ca init root --subject CN=Root --trust custodian --threshold 3 --custodians ann,bob,cy,dee,eve --no-wait";

    private static Operator operator;
    private static Cluster cluster;
    private static CustodianGroup people;

    @BeforeAll
    static void start(@TempDir Path folder) {
        operator = new Operator(new HomeFolder(folder.resolve("operator")));
        operator.run("cluster init --nodes 3 --provider").ok();
        cluster = new Processes(operator.home());
        cluster.up();
        people = CustodianGroup.join(
                operator, Stream.concat(FIVE.stream(), Stream.of("fay")).toList());
        cluster.up();
    }

    @AfterAll
    static void stop() {
        cluster.down();
    }

    @Test
    @Order(1)
    void threeOfFiveSignAnIntermediateThatOpenSslVerifies() {
        String creation = people.ask(INIT_ROOT);
        FIVE.forEach(name ->
                assertThat(people.answer(name, creation).ok()).contains("Create key root", "any 3 of 5 custodians"));
        FIVE.forEach(name -> assertThat(people.answer(name, creation).ok()).contains("Collect your share"));
        people.answerAll(people.ask(INIT_ROOT), "ann", "bob", "cy");
        Path root = operator.save("ca cert root");

        String sitting = people.ask("ca init web --subject CN=Web --parent root --no-wait");
        assertThat(people.answer("eve", sitting).ok())
                .contains("sign a CA certificate for CN=Web", "Approved by admin-1");
        assertThat(people.answer("eve", sitting).refused()).contains("answer of eve is repeated");
        Path byFile = offline("dee", sitting);
        assertThat(operator.run("custodian submit", altered(byFile)).refused())
                .contains("answer of dee has been altered");
        operator.run("custodian submit", byFile).ok();
        assertThat(operator.run("ca list").ok()).contains("waits for its certificate");
        Path late = offline("ann", sitting);
        assertThat(people.answer("bob", sitting).ok()).contains("The sitting is done");
        assertThat(operator.run("custodian submit", late).refused()).contains("answer of ann is late");

        Path leaf = operator.save("issue --ca web --csr", operator.request("/CN=www.example.com"));
        Tool.openssl()
                .run("verify -check_ss_sig -CAfile", root, "-untrusted", operator.save("ca cert web"), leaf)
                .ok();
        assertThat(operator.run("issue --ca root --csr", operator.request("/CN=a.example.com"))
                        .refused())
                .contains("certifies only CAs");
    }

    @Test
    @Order(2)
    void aCustodianIsReplacedAndTheNewOneHelpsToRevokeThoughTheProviderWasDown() {
        String reshare = people.ask("key reshare root --custodians ann,bob,cy,dee,fay --nodes 2,3 --no-wait");
        people.answerAll(reshare, "ann", "bob", "cy", "dee", "fay");
        people.answerAll(reshare, "ann", "bob", "cy", "dee", "fay");
        assertThat(people.custodian("eve")
                        .run("custodian shares --passphrase-file", people.passphrase())
                        .ok())
                .doesNotContain("root");

        Path web = operator.save("ca cert web");
        operator.run("revoke --ca root --serial", Operator.serialOf(web)).ok();
        String sitting = people.ask("crl --ca root");
        assertThat(people.answer("eve", sitting).refused()).contains("eve holds no share");
        assertThat(people.answer("fay", sitting).ok()).contains("Revoked: " + Operator.serialOf(web));
        new LocalCluster(operator.home()).helper(Helper.PROVIDER).kill();
        people.answer("ann", sitting).ok();
        assertThat(people.answer("cy", sitting).ok()).contains("tried again, with no new answers");
        cluster.up();
        Operator.await("the CRL", () -> operator.fetch("/crl/root").statusCode() == 200);
        assertThat(Tool.openssl()
                        .run(
                                "verify -crl_check -CAfile",
                                operator.save("ca cert root"),
                                "-CRLfile",
                                operator.save("crl --ca root"),
                                web)
                        .all())
                .contains("certificate revoked");
        operator.run("audit verify").ok();
    }

    @Test
    @Order(3)
    void withTwoAnswersTheRequestExpiresAndNothingIsSigned() throws IOException {
        String reshare = people.ask("key reshare root --window 20s --no-wait");
        people.answerAll(reshare, "ann", "bob", "cy", "dee", "fay");
        people.answerAll(reshare, "ann", "bob", "cy", "dee", "fay");
        String sitting = people.ask("ca init mail --subject CN=Mail --parent root --no-wait");
        Path late = offline("cy", sitting);
        people.answerAll(sitting, "ann", "bob");
        Operator.await(
                "the expiry", () -> operator.run("approval list --all").ok().contains("expired"));

        assertThat(operator.run("custodian submit", late).refused()).contains("answer of cy is late");
        assertThat(operator.run("cert list --ca root").ok()).doesNotContain("Mail");
        assertThat(Files.readString(operator.home().node(2).path().resolve("audit/audit.log")))
                .contains("\"subject\":\"CN=Web\"")
                .doesNotContain("\"subject\":\"CN=Mail\"");
    }

    @Test
    @Order(4)
    void aCustodianNeedsTheirPassphraseAndReachesNothingElse() {
        assertThat(people.custodian("ann")
                        .run("custodian shares --passphrase-file", operator.file("another passphrase".getBytes(UTF_8)))
                        .refused())
                .contains("does not open");
        HomeFolder home = people.custodian("ann").home();
        Identity ann = Keyring.open(
                        home.custodianKeyring(),
                        Passphrase.read(people.passphrase()).chars())
                .newest();
        assertThatThrownBy(() -> home.clientAs(ann, home.roster()).keys())
                .hasMessageContaining("only answers sittings");
    }

    private static Path offline(String name, String sitting) {
        Path answer = operator.newFile();
        people.custodian(name)
                .run(
                        "custodian answer --yes --in",
                        operator.save("custodian export " + sitting),
                        "--out",
                        answer,
                        "--passphrase-file",
                        people.passphrase())
                .ok();
        return answer;
    }

    /** Changes one character of the signature. */
    private static Path altered(Path answer) {
        byte[] bytes = DurableFiles.readBytes(answer, 1 << 20);
        bytes[bytes.length - 1000] = (byte) (bytes[bytes.length - 1000] == 'A' ? 'B' : 'A');
        return operator.file(bytes);
    }
}
