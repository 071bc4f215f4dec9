package io.coseal.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.Auditor;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.ServerProcess;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.math.BigInteger;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CRLHolder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients issue and revoke through two replicas, while nodes, replicas and the database are killed and frozen. */
@Tag("slow")
class CampaignTest {
    private static final Duration TIME = Duration.ofMinutes(Long.getLong("coseal.campaign.minutes", 30));
    private static final int CLIENTS = 4;

    /** Node 1 and the first replica are frozen but never killed, so that any leak has the whole time to show. */
    private enum Harm {
        KILL_NODE,
        FREEZE_NODE,
        KILL_REPLICA,
        FREEZE_REPLICA,
        KILL_DATABASE,
        FREEZE_DATABASE
    }

    private final Map<String, Bytes> issued = new ConcurrentHashMap<>();
    private final Set<String> revoked = ConcurrentHashMap.newKeySet();
    private final Map<BigInteger, String> crls = new ConcurrentHashMap<>();
    private final Random random = new Random(17);
    private ReplicatedCa ca;

    @Test
    void nothingAcknowledgedIsLostAndMemoryIsFlat(@TempDir Path folder) throws IOException {
        try (ReplicatedCa started = ReplicatedCa.start(folder)) {
            ca = started;
            List<ServerProcess> witnesses =
                    List.of(Cluster.daemon(ca.operator().home(), 1), ca.first().process());
            List<Footprint> before;
            List<Footprint> after;
            try (Load callers = new Load(CLIENTS, this::caller);
                    Load readers = new Load(2, i -> () -> readCrl(ca.replicas().get(i)))) {
                Deadline end = Deadline.after(TIME);
                mistreat(callers);
                int rounds = 1;
                before = witnesses.stream().map(Footprint::of).toList();
                for (; !end.hasPassed(); rounds++) {
                    mistreat(callers);
                }
                after = witnesses.stream().map(Footprint::of).toList();
                System.out.printf("Campaign: %d faults%n", rounds * Harm.values().length);
            }
            System.out.printf(
                    "Campaign: %d certificates, %d revocations, %d CRLs seen%n",
                    issued.size(), revoked.size(), crls.size());
            assertNothingIsLost();
            IntStream.range(0, witnesses.size()).forEach(i -> after.get(i).assertNoMoreThan(before.get(i)));
        }
    }

    /** Each harm once, in a seeded order. */
    private void mistreat(Load callers) {
        List<Harm> harms = new ArrayList<>(List.of(Harm.values()));
        Collections.shuffle(harms, random);
        for (Harm harm : harms) {
            inflict(harm, Duration.ofMillis(500 + random.nextInt(15_000)));
            int progress = revoked.size();
            Operator.await("more revocations after " + harm, Duration.ofMinutes(3), () -> {
                callers.assertRunning();
                return revoked.size() > progress + 8;
            });
        }
    }

    private void inflict(Harm harm, Duration time) {
        HomeFolder home = ca.operator().home();
        switch (harm) {
            case KILL_NODE -> {
                Cluster.daemon(home, 2 + random.nextInt(3)).kill();
                Pause.of(time);
                ca.operator().run("cluster up").ok();
            }
            case FREEZE_NODE -> freeze(Cluster.daemon(home, 1 + random.nextInt(4)), time);
            case KILL_REPLICA -> {
                ca.second().process().kill();
                ca.second().start();
            }
            case FREEZE_REPLICA -> freeze(ca.replicas().get(random.nextInt(2)).process(), time);
            case KILL_DATABASE -> ca.postgres().killAndRestart(time);
            case FREEZE_DATABASE -> {
                ca.postgres().pause();
                Pause.of(time);
                ca.postgres().resume();
            }
        }
    }

    private static void freeze(ServerProcess server, Duration time) {
        long pid = server.pid().orElseThrow();
        Processes.signal("STOP", pid);
        Pause.of(time);
        Processes.signal("CONT", pid);
    }

    /** It revokes every other certificate, and has the other replica cache an answer on some of those first. */
    private Runnable caller(int number) {
        Replica own = ca.replicas().get(number % 2);
        Replica other = ca.replicas().get(1 - number % 2);
        SignerClient client = own.client(other);
        AtomicInteger count = new AtomicInteger();
        return () -> {
            int turn = count.incrementAndGet();
            CaApi.Detail detail = persistently(() -> ca.issue(client, number + "-" + turn));
            String serial = detail.summary().serial();
            assertThat(issued.put(serial, detail.certificate().orElseThrow())).isNull();
            if (turn % 2 == 0) {
                boolean watched = turn % 8 == 0;
                assertThat(watched ? ocspIfUp(other, serial) : "good").isNotIn("revoked", "unknown");
                persistently(() -> {
                    ReplicatedCa.revoke(client, serial);
                    return revoked.add(serial);
                });
                assertThat(watched ? ocspIfUp(other, serial) : "revoked").isNotIn("good", "unknown");
            }
        };
    }

    private String ocspIfUp(Replica replica, String serial) {
        try {
            return ca.ocsp(replica, serial);
        } catch (CompletionException e) {
            return "down";
        }
    }

    private void readCrl(Replica replica) {
        try {
            HttpResponse<byte[]> response = replica.fetch("/crl/root");
            assertThat(response.statusCode()).isIn(200, 503);
            if (response.statusCode() == 200) {
                X509CRLHolder crl = Certificates.readCrl(response.body(), ca.root());
                BigInteger number = CRLNumber.getInstance(
                                crl.getExtension(Extension.cRLNumber).getParsedValue())
                        .getCRLNumber();
                String signed = Bytes.of(Der.encode(crl.toASN1Structure().getTBSCertList()))
                        .fingerprint();
                assertThat(crls.computeIfAbsent(number, any -> signed))
                        .as("CRL %d", number)
                        .isEqualTo(signed);
            }
        } catch (CompletionException e) {
            assertThat(e).hasCauseInstanceOf(IOException.class);
        }
        Pause.of(Duration.ofSeconds(1));
    }

    private void assertNothingIsLost() {
        ca.replicas().forEach(replica -> replica.awaitStatus("/health", 200));
        CaClient cas = new CaClient(ca.second().client());
        X509CRLHolder crl =
                Certificates.readCrl(persistently(() -> cas.crl("root")).toArray(), ca.root());
        assertThat(crl.toASN1Structure().getRevokedCertificates())
                .extracting(entry -> Serials.hex(entry.getUserCertificate().getValue()))
                .containsExactlyInAnyOrderElementsOf(revoked);
        issued.forEach((serial, certificate) -> {
            assertThat(Certificates.isIssuedBy(
                            Certificates.read(certificate.toArray()).get(0), ca.root()))
                    .isTrue();
            assertThat(cas.certificate("root", serial).certificate()).contains(certificate);
            assertThat(ca.ocsp(ca.first(), serial)).isEqualTo(revoked.contains(serial) ? "revoked" : "good");
        });
        assertThat(Auditor.run(ca.first().client()).findings()).isEmpty();
    }

    /** Any other failure would be a wrong answer. */
    private static <T> T persistently(Supplier<T> request) {
        Deadline end = Deadline.after(Duration.ofMinutes(5));
        while (true) {
            try {
                return request.get();
            } catch (CosealException e) {
                assertThat(e.problem()).as(e.getMessage()).isIn(Problem.UNAVAILABLE, Problem.BUSY);
                assertThat(end.hasPassed()).as(e.getMessage()).isFalse();
                Pause.of(Duration.ofMillis(500));
            }
        }
    }
}
