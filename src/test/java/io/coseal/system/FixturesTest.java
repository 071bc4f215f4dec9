package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.custodian.SittingNotice;
import io.coseal.jca.CosealProvider;
import io.coseal.node.CombinerServer;
import io.coseal.node.Node;
import io.coseal.node.ProviderServer;
import io.coseal.node.store.NodeFolder;
import io.coseal.signer.SignerService;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.crypto.Passphrase;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.Membership;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** What version 1 stored still opens, and signs. The servers run in this process, on a copy. */
class FixturesTest {
    static final Path STORED = Path.of(System.getProperty("coseal.root"), "src/test/fixtures/v1");

    private static final Deque<AutoCloseable> SERVERS = new ArrayDeque<>();

    private static Path files;
    private static Operator operator;

    @BeforeAll
    static void start(@TempDir Path copy) throws IOException {
        files = copy;
        FileSystemUtils.copyRecursively(STORED, copy);
        HomeFolder home = new HomeFolder(copy.resolve("cluster"));
        operator = new Operator(home);
        NodeFolder provider = home.helper(Helper.PROVIDER);
        NodeFolder combiner = home.helper(Helper.COMBINER);
        SERVERS.push(new ProviderServer(provider, LocalIdentity.in(provider)));
        SERVERS.push(new CombinerServer(combiner, LocalIdentity.in(combiner)));
        home.nodeFolders().forEach(id -> SERVERS.push(new Node(home.node(id))));
        SERVERS.push(SignerService.start(home.service(), LocalIdentity.in(home.service()), home.clock()));
        new LocalCluster(home).await();
    }

    @AfterAll
    static void stop() throws Exception {
        while (!SERVERS.isEmpty()) {
            SERVERS.pop().close();
        }
    }

    @Test
    void theCaStillKnowsWhatItRevokedAndIssuesUnderItsPolicy() {
        Path root = files.resolve("root.pem");
        assertThat(operator.save("ca cert root")).hasSameTextualContentAs(root);
        assertThat(operator.run("cert list --ca root --status revoked").ok())
                .contains(Operator.serialOf(files.resolve("revoked.pem")));
        Tool.openssl()
                .run(
                        "verify -CAfile",
                        root,
                        operator.save("issue --ca root --csr", operator.request("/CN=new.example.com")))
                .ok();
        assertThat(operator.run("issue --ca root --csr", operator.request("/CN=www.example.org"))
                        .refused())
                .contains("permittedNames");
        operator.run("audit verify").ok();
    }

    @Test
    void aStrictKeyGivesTheBytesThatItGaveThen() {
        assertThat(sign("strict", "--deterministic")).hasSameBinaryContentAs(files.resolve("strict.sig"));
    }

    @Test
    void aCombinerKeySigns() {
        assertVerifies("combined", sign("combined"));
    }

    @Test
    void custodiansSignAndFindTheirLastSittingDone() {
        Path signature = operator.newFile();
        operator.run("sign --key held --in", files.resolve("root.pem"), "--out", signature)
                .ok();
        assertThat(signature).hasSameBinaryContentAs(files.resolve("held.sig"));

        Object[] command = {"sign --key held --in", files.resolve("message.txt"), "--out", signature};
        String sitting = operator.run(command).refused().replaceFirst("(?s).*?sitting (\\w+).*", "$1");
        for (String name : List.of("ann", "bob")) {
            new Operator(new HomeFolder(files.resolve(name)))
                    .run("custodian answer " + sitting + " --yes --passphrase-file", files.resolve("passphrase.txt"))
                    .ok();
        }
        operator.run(command).ok();
        assertVerifies("held", signature);
    }

    @Test
    void filesThatWereKeptElsewhereAreStillRead() throws IOException {
        assertThat(operator.run(
                                "backup verify",
                                files.resolve("node-1.backup"),
                                "--recovery-key",
                                files.resolve("recovery-key.json"))
                        .ok())
                .contains("root", "strict", "combined", "held");
        operator.run(
                        "backup create --dir",
                        operator.home().node(1).path(),
                        "--to",
                        files.resolve("recovery.json"),
                        "--out",
                        operator.newFile())
                .ok();
        String founding = operator.home()
                .roster()
                .history()
                .founding()
                .unverified(Membership.class)
                .fingerprint();
        operator.run("key verify", files.resolve("root-record.json"), "--fingerprint", founding)
                .ok();
        assertThat(operator.run("custodian submit", files.resolve("answer.json"))
                        .refused())
                .contains("answer of ann is late");
        assertThat(DurableFiles.read(files.resolve("notice.json"), SittingNotice.class)
                        .sitting()
                        .keyName())
                .isEqualTo("held");

        try (InputStream settings = Files.newInputStream(files.resolve("plugin.properties"))) {
            KeyStore store = KeyStore.getInstance("Coseal", new CosealProvider());
            store.load(
                    settings, Passphrase.read(files.resolve("passphrase.txt")).chars());
            assertThat(Collections.list(store.aliases())).contains("root");
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    private static Path sign(String key, String... options) {
        Path signature = operator.newFile();
        operator.run(
                        ("sign --key " + key + " " + String.join(" ", options)).strip(),
                        "--in",
                        files.resolve("message.txt"),
                        "--out",
                        signature)
                .ok();
        return signature;
    }

    private static void assertVerifies(String key, Path signature) {
        Tool.openssl()
                .run(
                        "pkeyutl -verify -rawin -pubin -inkey",
                        operator.save("key public " + key),
                        "-in",
                        files.resolve("message.txt"),
                        "-sigfile",
                        signature)
                .ok();
    }
}
