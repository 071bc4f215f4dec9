package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import io.coseal.client.SignerClient;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.admin.Proposer;
import io.coseal.signer.admin.Revoker;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.signer.cluster.ServerProcess;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.ProposalRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.RevocationReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CertificateList;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** A cluster as an organisation would run it: two of three administrators, and two replicas on PostgreSQL. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("slow")
class OrganisationTest {
    private static Postgres postgres;
    private static Operator first;
    private static Operator second;
    private static Operator third;
    private static Path root;

    @BeforeAll
    static void createRootWithTwoApprovals(@TempDir Path folder) throws IOException {
        postgres = Postgres.start();
        first = new Operator(new HomeFolder(folder));
        first.run("cluster init --nodes 3 --admins 3 --database", postgres.url())
                .ok();
        first.run("cluster up").ok();
        second = new Operator(first.home().administrator("admin-2"));
        third = new Operator(first.home().administrator("admin-3"));
        String init = "ca init root --subject CN=Root --alg ML-DSA-44";
        assertThat(first.run(init + " --no-wait").refused()).contains("approval approve " + waiting());
        assertThat(second.run("approval approve " + waiting()).ok())
                .contains("Create key root", "any 3 of 3 nodes sign", "State: done");
        first.run(init + " --no-wait").refused();
        CompletableFuture<Result> resumed = CompletableFuture.supplyAsync(() -> first.run(init));
        assertThat(third.run("approval show " + waiting()).ok())
                .contains("sign a CA certificate for CN=Root", "7305 days", "1 of 2 approvals");
        Pause.of(Duration.ofSeconds(2));
        third.run("approval approve " + waiting()).ok();
        assertThat(resumed.join().all()).containsAnyOf("Created CA root", "CA root exists");
        root = first.save("ca cert root");
    }

    @AfterAll
    static void stop() throws IOException {
        if (postgres != null) {
            try {
                new LocalCluster(first.home()).down();
            } finally {
                postgres.close();
            }
        }
    }

    @Test
    @Order(1)
    void oneAdministratorCannotActAloneAndARejectionEndsAProposal() {
        first.run("ca certify --ca root --no-wait --in", first.request("/CN=Rogue CA"))
                .refused();
        String id = waiting();
        assertThat(first.run("approval approve " + id).ok()).contains("1 of 2", "State: waiting");
        assertThat(second.run("approval reject " + id + " --reason", "not ours").ok())
                .contains("rejected", "admin-2: not ours");
        assertThat(third.run("approval approve " + id).refused()).contains("rejected");
        assertThat(first.run("cert list --ca root").ok()).doesNotContain("Rogue");
    }

    @Test
    @Order(2)
    void twoReplicasIssueAtOnceWhileOneIsKilledAndNothingIsLostOrRepeated() throws IOException {
        List<Replica> both = List.of(Replica.copy(first), Replica.original(first));
        ServerProcess replica = both.get(0).process();
        try {
            both.get(0).start();
            CaApi.IssueOrder order = new CaApi.IssueOrder(
                    Files.readString(first.request("/CN=load.example.com")), Optional.empty(), Optional.empty());
            Queue<CaApi.Detail> acknowledged = new ConcurrentLinkedQueue<>();
            Set<Bytes> crls = ConcurrentHashMap.newKeySet();
            List<CompletableFuture<Void>> clients = IntStream.range(0, 4)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> {
                                SignerClient client = both.get(i % 2).client(both.get(1 - i % 2));
                                CaClient cas = new CaClient(client);
                                for (int n = 0; n < 6; n++) {
                                    CaApi.Detail issued = cas.issue("root", order, i + "-" + n);
                                    acknowledged.add(issued);
                                    new Revoker(
                                                    new Proposer(client, Duration.ZERO, line -> {}),
                                                    "root",
                                                    RevocationReason.SUPERSEDED,
                                                    Optional.empty())
                                            .revoke(issued.summary().serial());
                                    crls.add(cas.crl("root"));
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList();
            Operator.await("some certificates", () -> acknowledged.size() >= 8);
            replica.kill();
            clients.forEach(CompletableFuture::join);

            CaClient cas = new CaClient(first.home().client());
            assertThat(acknowledged)
                    .hasSize(24)
                    .allSatisfy(issued -> assertThat(
                                    cas.certificate("root", issued.summary().serial())
                                            .certificate())
                            .isEqualTo(issued.certificate()));
            assertThat(cas.search(
                            "root",
                            new CaApi.Filter(
                                    Optional.empty(), Optional.of("load"), Optional.empty(), Optional.empty())))
                    .extracting(CaApi.Summary::serial)
                    .hasSize(24)
                    .doesNotHaveDuplicates();
            assertThat(crls)
                    .extracting(crl -> CertificateList.getInstance(crl.toArray())
                            .getTBSCertList()
                            .getExtensions()
                            .getExtensionParsedValue(Extension.cRLNumber))
                    .hasSizeGreaterThan(5)
                    .doesNotHaveDuplicates();
            assertThat(CertificateList.getInstance(cas.crl("root").toArray()).getRevokedCertificates())
                    .hasSize(24);
            first.run("audit verify").ok();
        } finally {
            replica.kill();
        }
    }

    @Test
    @Order(3)
    void theAuditFindsAHiddenCertificateAnEditAndANodeThatWasRolledBack() throws IOException {
        Path audit = first.home().node(3).path().resolve("audit");
        Path earlier = first.newFile();
        FileSystemUtils.copyRecursively(audit, earlier);
        Path leaf = first.save("issue --ca root --csr", first.request("/CN=hidden.example.com"));
        Tool.openssl().run("verify -CAfile", root, leaf).ok();
        try (Database database = Database.postgres(postgres.url())) {
            // A row that was only deleted would come back from the nodes.
            database.write("UPDATE certificate SET authority = 'elsewhere' WHERE serial = ?", Operator.serialOf(leaf));
        }
        Path log = first.home().node(1).path().resolve("audit/audit.log");
        Files.writeString(log, Files.readString(log).replaceFirst("admin-2", "admin-3"));
        new LocalCluster(first.home()).node(3).kill();
        FileSystemUtils.copyRecursively(earlier, audit);
        first.run("cluster up").ok();
        Result result = second.run("audit verify");
        result.refused();
        assertThat(result.out())
                .contains(
                        "node 1: entry 1 was edited", "node 3: its log lacks", "certificate " + Operator.serialOf(leaf))
                .doesNotContain("node 2:");
    }

    @Test
    @Order(4)
    void aServiceCannotPassOffAnOldPolicyOrAnotherCaAsTheRealOne() {
        first.run("policy set root --no-wait --in", first.save("policy show root"))
                .refused();
        second.run("approval approve " + waiting()).ok();
        try (Database database = Database.postgres(postgres.url())) {
            database.write("UPDATE signing_key SET terms = charter");
            database.write("UPDATE ca SET name = 'web'");
            database.write("UPDATE ca_generation SET ca = 'web'");
        }
        assertThat(first.run("policy show root").refused()).contains("too few nodes confirm");
        assertThat(first.run("ca cert web").refused()).contains("not what the administrators signed");
    }

    @Test
    @Order(5)
    void proposalsOfALaterReleaseHideNoOthersAndCannotBeApproved() {
        Proposal known = Proposal.of(
                first.home().roster().cluster(), Optional.empty(), 0, new Act.ClearQuarantine(), Instant.now());
        List<Signed> later = Stream.of(first, third)
                .map(author -> author.home().identity())
                .map(author -> author.countersign(new Signed(
                        Bytes.of(("{\"laterField\":\"" + author.name() + "\","
                                        + Json.write(known).substring(1))
                                .getBytes(UTF_8)),
                        List.of())))
                .toList();
        try (Database database = Database.postgres(postgres.url())) {
            later.forEach(
                    proposal -> new ProposalRepository(database, Clock.systemUTC()).merge(proposal, known.expires()));
        }
        first.run("key create later --no-wait").refused();
        assertThat(second.run("approval list").ok())
                .contains("Create key later", "Unreadable", later.get(0).id());
        assertThat(second.run("approval approve " + later.get(0).id()).refused())
                .contains("laterField");
    }

    private static String waiting() {
        JsonArray open =
                JsonParser.parseString(second.run("approval list --json").ok()).getAsJsonArray();
        assertThat(open).hasSize(1);
        return open.get(0).getAsJsonObject().get("id").getAsString();
    }
}
