package io.coseal.system;

import io.coseal.client.SignerClient;
import io.coseal.signer.admin.CaClient;
import io.coseal.signer.admin.Proposer;
import io.coseal.signer.admin.Revoker;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalCluster;
import io.coseal.wire.x509.RevocationReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;

/** Four nodes and two replicas on PostgreSQL, as processes, with one CA. */
record ReplicatedCa(
        Postgres postgres,
        Operator operator,
        Replica first,
        Replica second,
        X509CertificateHolder root,
        CaApi.IssueOrder order)
        implements AutoCloseable {
    static final String NAME = "root";

    static ReplicatedCa start(Path folder) throws IOException {
        Postgres postgres = Postgres.start();
        Operator operator = new Operator(new HomeFolder(folder));
        operator.run("cluster init --provider --database", postgres.url()).ok();
        Replica second = Replica.copy(operator);
        operator.run("cluster up").ok();
        second.start();
        CaApi.IssueOrder order = new CaApi.IssueOrder(
                Files.readString(operator.request("/CN=load.example.com")), Optional.empty(), Optional.empty());
        return new ReplicatedCa(
                postgres, operator, Replica.original(operator), second, Operator.read(operator.createCa(NAME)), order);
    }

    List<Replica> replicas() {
        return List.of(first, second);
    }

    CaApi.Detail issue(SignerClient client, String key) {
        return new CaClient(client).issue(NAME, order, key);
    }

    static void revoke(SignerClient client, String serial) {
        new Revoker(
                        new Proposer(client, Duration.ZERO, line -> {}),
                        NAME,
                        RevocationReason.SUPERSEDED,
                        Optional.empty())
                .revoke(serial);
    }

    String ocsp(Replica replica, String serial) {
        return Ocsp.statusIn(operator.fetch(new Ocsp(root, serial).postTo(replica.url("/ocsp/" + NAME)))
                .body());
    }

    @Override
    public void close() throws IOException {
        try (postgres) {
            second.process().kill();
            new LocalCluster(operator.home()).down();
        }
    }
}
