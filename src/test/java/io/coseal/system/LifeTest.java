package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.json.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** One root's life, from a ceremony through new shares, people and machines to the loss of every node. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class LifeTest {
    private static Operator ann;
    private static Path root;
    private static Path request;
    private static String founding;

    @BeforeAll
    static void holdCeremony(@TempDir Path folder) {
        ann = new Operator(new HomeFolder(folder));
        List<Integer> ports = LocalSetup.freePorts(5);
        List<Path> servers =
                List.of(node(1), node(2), node(3), ann.home().service().path());
        List<Object> cards = new ArrayList<>(List.of("roster draft --approvals 1", ann.save("identity admin ann")));
        for (int id = 1; id <= 3; id++) {
            cards.add(ann.save(
                    "identity node --host 127.0.0.1 --id " + id + " --port " + ports.get(id) + " --dir",
                    node(id),
                    "--key-file",
                    ann.newFile()));
        }
        cards.add(ann.save(
                "identity service --host 127.0.0.1 --api-port " + ports.get(0) + " --public-port " + ports.get(4)
                        + " --dir",
                servers.get(3),
                "--key-file",
                ann.newFile()));
        Path draft = ann.save(cards.toArray());
        founding = ann.run("roster show --in", draft)
                .ok()
                .replaceFirst("(?s).*Fingerprint: ", "")
                .strip();
        assertThat(ann.run("roster sign --fingerprint 00", draft).refused()).contains("does not have that fingerprint");

        List<Path> signed = new ArrayList<>(List.of(ann.save("roster sign --fingerprint " + founding, draft)));
        assertThat(ann.run("roster install --fingerprint " + founding, signed.get(0))
                        .refused())
                .contains("not signed by node-1");
        servers.forEach(
                server -> signed.add(ann.save("roster sign --fingerprint " + founding, draft, "--dir", server)));
        ann.run(Stream.concat(Stream.of("roster install --fingerprint " + founding), signed.stream())
                        .toArray())
                .ok();
        servers.forEach(server -> ann.run(Stream.concat(
                                Stream.of("roster install --fingerprint " + founding + " --dir", server),
                                signed.stream())
                        .toArray())
                .ok());
        ann.run("cluster up").ok();
        root = ann.createCa("root", "--alg", "ML-DSA-44");
        request = ann.request("/CN=www.example.com");
    }

    @AfterAll
    static void stop() {
        ann.run("cluster down").ok();
    }

    @AfterEach
    void itStillSignsUnderTheSameRoot() {
        Tool.openssl()
                .run("verify -CAfile", root, ann.save("issue --ca root --csr", request))
                .ok();
    }

    @Test
    @Order(1)
    void requestsWaitThroughARefreshOnDemandAndOneOnSchedule() {
        CompletableFuture<Result> refresh = CompletableFuture.supplyAsync(() -> ann.run("key refresh root"));
        while (!refresh.isDone()) {
            itStillSignsUnderTheSameRoot();
        }
        assertThat(refresh.join().ok()).contains("epoch 2");
        ann.run("key refresh root --every 1s").ok();
        Operator.await("the scheduled refresh", () -> epoch() > 2);
        ann.run("key refresh root --every never").ok();
    }

    @Test
    @Order(2)
    void aNodeAndTheAdministratorTakeNewIdentities() throws IOException {
        Operator thief = new Operator(new HomeFolder(ann.newFile()));
        Files.createDirectories(thief.home().path());
        for (String file : List.of("identity.json", "roster.json", "client.json")) {
            Files.copy(ann.home().path().resolve(file), thief.home().path().resolve(file));
        }
        assertThat(ann.run(
                                "roster change --add",
                                ann.save("identity renew --dir", node(2)),
                                "--add",
                                ann.save("identity renew"))
                        .ok())
                .contains("Generation 1");
        assertThat(thief.run("key create theirs").refused()).contains("not signed by anyone in the roster");
        assertThat(ann.run("roster change --remove node-3").refused()).contains("key reshare");
        ann.run("audit verify").ok();
    }

    @Test
    @Order(3)
    void aWrongSecretOrADamagedFileIsNamedAndChangesNothing() throws IOException {
        Path keyring = node(1).resolve("keyring.json");
        byte[] intact = Files.readAllBytes(keyring);
        Path passphrase = ann.file("correct horse battery\n".getBytes(UTF_8));
        assertThat(ann.run(
                                "identity relock --dir",
                                node(1),
                                "--passphrase-file",
                                passphrase,
                                "--key-file",
                                ann.newFile())
                        .refused())
                .contains("does not open", "keyring.json");
        assertThat(keyring).hasBinaryContent(intact);
        ann.run("identity relock --dir", node(1), "--new-passphrase-file", passphrase)
                .ok();
        assertThat(ann.run("identity renew --dir", node(1)).refused()).contains("--passphrase-file");
        ann.run("identity relock --dir", node(1), "--passphrase-file", passphrase, "--key-file", ann.newFile())
                .ok();
    }

    @Test
    @Order(4)
    void theKeyMovesToACommitteeWithNoNodeInCommonAndAnAuditorVerifiesThatOffline() {
        assertThat(ann.run("key reshare root --nodes 4,5,6,7").ok()).contains("any 3 of 4 nodes sign");
        IntStream.rangeClosed(1, 3)
                .forEach(id -> assertThat(node(id).resolve("shares/root.json")).doesNotExist());
        assertThat(ann.run("roster change --remove node-4").refused()).contains("key reshare");
        ann.run("audit verify").ok();
        ann.run("roster change --remove node-1 --remove node-2 --remove node-3").ok();
        IntStream.rangeClosed(1, 3).forEach(id -> Cluster.daemon(ann.home(), id).kill());
        Operator auditor = new Operator(new HomeFolder(ann.newFile()));
        Path record = ann.save("key record root");
        assertThat(auditor.run("key verify --fingerprint " + founding, record).ok())
                .contains("Nodes [4, 5, 6, 7] all signed")
                .endsWith(Tool.openssl().run("x509 -noout -pubkey -in", root).ok());
        auditor.run("key verify --fingerprint " + "0".repeat(64), record).refused();
    }

    @Test
    @Order(5)
    void aCheaterIsPassedOverAndNamedAndARefreshRepairsIt() {
        Cluster.daemon(ann.home(), 4).kill();
        Cheater.shiftShare(ann.home().node(4), "root");
        ann.run("cluster up").ok();
        itStillSignsUnderTheSameRoot();
        assertThat(new LocalCluster(ann.home()).state().suspects()).containsExactly(4);
        assertThat(ann.run("cluster status").ok()).containsOnlyOnce("SUSPECT");
        Cluster.daemon(ann.home(), 4).kill();
        DurableFiles.delete(node(4).resolve("shares/root.json"));
        ann.run("cluster up").ok();
        ann.run("cluster clear-quarantine").ok();
        ann.run("key refresh root").ok();
        assertThat(node(4).resolve("shares/root.json")).exists();
    }

    @Test
    @Order(6)
    void allNodesAreLostAndRebuiltFromBackupsOfAnEarlierEpoch() throws IOException {
        Path secret = ann.newFile();
        Path recovery = ann.save("backup keygen --recovery-key", secret);
        Path other = ann.newFile();
        ann.run("backup keygen --recovery-key", other).ok();
        List<Integer> ids = List.of(4, 5, 6, 7);
        for (int id : ids) {
            ann.run("backup create --dir", node(id), "--to", recovery, "--out", node(id) + ".backup")
                    .ok();
        }
        assertThat(ann.run("backup verify --recovery-key", secret, node(4) + ".backup")
                        .ok())
                .contains("node 4", "is whole", "root");
        assertThat(ann.run("backup verify --recovery-key", other, node(4) + ".backup")
                        .refused())
                .contains("another recovery key");
        ann.run("key refresh root").ok();
        for (int id : ids) {
            Cluster.daemon(ann.home(), id).kill();
            FileSystemUtils.deleteRecursively(node(id));
            ann.run(
                            "backup restore --recovery-key",
                            secret,
                            node(id) + ".backup",
                            "--dir",
                            node(id),
                            "--key-file",
                            ann.newFile())
                    .ok();
        }
        ann.run("cluster up").ok();
        assertThat(ann.run("issue --ca root --csr", request).refused()).contains("coseal key refresh");
        ann.run("key refresh root").ok();
    }

    private static long epoch() {
        return ann.home().client().key("root").epoch().number();
    }

    private static Path node(int id) {
        return ann.home().node(id).path();
    }
}
