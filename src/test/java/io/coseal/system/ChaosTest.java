package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.admin.Auditor;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.CosealException;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Sixteen clients issue for five minutes, while the cluster is mistreated. */
@Tag("slow")
class ChaosTest {
    private static final Duration TIME = Duration.ofMinutes(5);
    private static final int CLIENTS = 16;

    /** Never killed, so that any leak has the whole time to show. */
    private static final int WITNESS = 1;

    private final Queue<CaApi.Detail> acknowledged = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean running = new AtomicBoolean(true);
    private Operator operator;
    private Cluster cluster;

    @Test
    void everyAcknowledgedCertificateVerifiesAndIsRecordedAndNothingLeaks(@TempDir Path folder) throws Exception {
        operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init").ok();
        cluster = new Processes(operator.home());
        cluster.up();
        try {
            X509CertificateHolder root = Operator.read(operator.createCa("root"));
            CaApi.IssueOrder order = new CaApi.IssueOrder(
                    Files.readString(operator.request("/CN=load.example.com")), Optional.empty(), Optional.empty());
            CaClient cas = new CaClient(operator.home().client());
            List<CompletableFuture<Void>> clients = Stream.generate(
                            () -> CompletableFuture.runAsync(() -> issue(cas, order), task -> new Thread(task).start()))
                    .limit(CLIENTS)
                    .toList();
            Instant end = Instant.now().plus(TIME);
            Operator.await("a warm start", () -> acknowledged.size() > 100);
            Footprint node = footprint(WITNESS);
            mistreat(end.minusSeconds(70));
            Footprint service = footprint(Cluster.SERVICE);
            Pause.of(Collections.max(List.of(Duration.between(Instant.now(), end), Duration.ofSeconds(45))));
            footprint(WITNESS).assertNoMoreThan(node);
            footprint(Cluster.SERVICE).assertNoMoreThan(service);
            running.set(false);
            clients.forEach(CompletableFuture::join);

            System.out.println("Certificates acknowledged: " + acknowledged.size());
            assertThat(acknowledged)
                    .extracting(issued -> issued.summary().serial())
                    .hasSizeGreaterThan(300)
                    .doesNotHaveDuplicates();
            assertThat(acknowledged).allSatisfy(issued -> {
                assertThat(Certificates.isIssuedBy(
                                Certificates.read(issued.certificate()
                                                .orElseThrow()
                                                .toArray())
                                        .get(0),
                                root))
                        .isTrue();
                assertThat(cas.certificate("root", issued.summary().serial()).certificate())
                        .isEqualTo(issued.certificate());
            });
            // The audit must find the node that was put back, and nothing else.
            assertThat(Auditor.run(operator.home().client()).findings())
                    .isNotEmpty()
                    .allMatch(finding -> finding.startsWith("node 2: its log lacks"));
        } finally {
            running.set(false);
            cluster.down();
        }
    }

    private void mistreat(Instant until) throws IOException {
        Path live = operator.home().node(2).path();
        Path copy = operator.newFile();
        cluster.kill(2);
        FileSystemUtils.copyRecursively(live, copy);
        cluster.up();
        cluster.kill(3);
        awaitProgress();
        cluster.up();
        operator.run("key refresh root").ok();
        cluster.kill(2);
        FileSystemUtils.deleteRecursively(live);
        FileSystemUtils.copyRecursively(copy, live);
        cluster.up();
        awaitProgress();
        operator.run("key refresh root").ok();

        Random random = new Random(9);
        List<Integer> parts = List.of(Cluster.SERVICE, 3, 2, 4);
        for (int round = 0; round < 2 * parts.size() || Instant.now().isBefore(until); round++) {
            int part = parts.get(round / 2 % parts.size());
            if (round % 2 == 0) {
                cluster.pause(part);
                Pause.of(Duration.ofMillis(random.nextInt(8000)));
                cluster.resume(part);
            } else {
                cluster.kill(part);
            }
            cluster.up();
            awaitProgress();
        }
    }

    private void awaitProgress() {
        int before = acknowledged.size();
        Operator.await("more certificates", () -> acknowledged.size() > before + 20);
    }

    /** Retries under the same key, as a careful client does. */
    private void issue(CaClient cas, CaApi.IssueOrder order) {
        String key = UUID.randomUUID().toString();
        while (running.get()) {
            try {
                acknowledged.add(cas.issue("root", order, key));
                key = UUID.randomUUID().toString();
            } catch (CosealException e) {
                assertThat(e.problem()).as(e.getMessage()).isIn(Problem.UNAVAILABLE, Problem.BUSY);
                Pause.of(Duration.ofMillis(500));
            }
        }
    }

    private Footprint footprint(int part) {
        return Footprint.of(Cluster.daemon(operator.home(), part));
    }
}
