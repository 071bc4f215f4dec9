package io.coseal.node;

import static io.coseal.node.BuiltInCa.CLUSTER;
import static io.coseal.node.BuiltInCa.OPEN;
import static io.coseal.node.BuiltInCa.SIGNERS;
import static io.coseal.node.BuiltInCa.crl;
import static io.coseal.node.BuiltInCa.draft;
import static io.coseal.node.BuiltInCa.now;
import static io.coseal.node.BuiltInCa.serialOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Step;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.node.store.Sqlite;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "nodes are the record": how the nodes' copies come to be, and stay, the same. */
class RecordCopiesTest {
    private static final RevocationReason REASON = RevocationReason.KEY_COMPROMISE;
    private static final List<Integer> AWAY = List.of(5);

    private Lab lab;
    private BuiltInCa ca;

    @BeforeEach
    void start(@TempDir Path folder) {
        lab = new Lab(folder);
        ca = new BuiltInCa(lab, "web", OPEN).recorded();
    }

    @AfterEach
    void stop() {
        lab.close();
    }

    @Test
    void aNodeThatWasAwayEndsWithTheSignersRecordAndARepeatAddsNothing() {
        byte[] leaf = draft().encode();
        ca.sign(leaf, "requester", "tls-server", Optional.empty());
        ca.keep(List.of(1), ca.revocation(now(leaf, RevocationReason.SUPERSEDED), "requester"));
        ca.keep(List.of(1), ca.revocation(now(leaf, REASON), "admin"));
        assertThat(ca.digests(5)).isNotEqualTo(ca.digests(1));

        ca.copy(1, 5);
        Bytes log = ((Reply.Result) lab.call(5, new Call.ReadLog(0))).bytes();
        ca.copy(1, 5);
        ca.keep(AWAY, ca.revocation(now(leaf, REASON), "requester"));

        assertThat(((Reply.Result) lab.call(5, new Call.ReadLog(0))).bytes()).isEqualTo(log);
        lab.restart(5);
        assertThat(ca.history(5, serialOf(leaf)).revocation())
                .isEqualTo(ca.history(1, serialOf(leaf)).revocation())
                .get()
                .matches(held -> held.reason() == REASON);
        assertThat(ca.ids(5, Entry.Kind.CERTIFICATE)).containsExactly(Bytes.digestOf(leaf));
        assertThat(ca.ids(1, Entry.Kind.DRAFT)).isEmpty();
    }

    @Test
    void aCertificateIsOnRecordBeforeAnyPartOfItsSignatureLeaves() {
        ca.decide(new Act.RequireRevocationQuorum(List.of()));
        byte[] leaf = draft().with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        Signed approval = CLUSTER.approve("web", 1, new Act.SignForCa(Bytes.of(leaf), Optional.empty()));
        Bytes run = lab.openGroup(ca.held.record(), SIGNERS, Lab.Fault.NONE);
        Call call = new Call.Sign(run, ca.request(CLUSTER.service(), leaf), Optional.of(approval));
        // Only this crash: one of a peer, or of a refill, could end the group before the call arrives.
        lab.ask(SIGNERS, new CallEnvelope(call, leaf), Reply.Result.class, (from, index, message) -> {
            if (from == 1 && message.topic() == Step.AGREEMENT) {
                throw new IllegalStateException("crash");
            }
            return List.of(message);
        });

        assertThat(ca.ids(1, Entry.Kind.DRAFT)).containsExactly(Bytes.digestOf(leaf));
        assertThatThrownBy(() -> ca.keep(SIGNERS, ca.revocation(now(leaf, REASON), "admin")))
                .hasMessageContaining("needs the administrators' approval");
        ca.copy(1, 5);
        assertThat(ca.digests(5)).isEqualTo(ca.digests(1));
    }

    @Test
    void aKeyMovesOnlyToNodesThatHoldItsRecord() {
        Act move = Act.Reshare.of(ca.held.record(), List.of(2, 3, 5), BuiltInCa.SPEC);
        List<Integer> everyone = List.of(1, 2, 3, 5);
        Revocation entry = now(draft().encode(), REASON);
        byte[] list = crl(1, entry);
        List<Runnable> withheld = List.of(
                () -> ca.keep(SIGNERS, ca.revocation(entry, "admin")),
                () -> ca.decide(new Act.RemoveCredential("team")),
                ca::certifyCa,
                () -> ca.sign(list));
        for (Runnable change : withheld) {
            ca.copy(1, 5);
            change.run();
            assertThat(lab.attest(everyone, Lab.reshare(ca.held, move, SIGNERS, 2), Lab.Fault.NONE))
                    .isEmpty();
            assertThat(lab.failureOf(5)).isInstanceOf(DisagreementException.class);
        }

        lab.call(5, new CallEnvelope(new Call.OnRecord(new RecordCall.KeepCrl("web", ca.sign(list))), list));
        assertThat(lab.attest(everyone, Lab.reshare(ca.held, move, SIGNERS, 2), Lab.Fault.NONE))
                .hasSize(4);
    }

    @Test
    void aDamagedOrLaterFileIsNamedAndANewOneTakesItsPlace() throws IOException, SQLException {
        Path file = lab.folderOf(5).path().resolve("record.db");
        lab.restart(5);
        try (java.sql.Connection later = DriverManager.getConnection(Sqlite.urlOf(file))) {
            later.createStatement().executeUpdate("PRAGMA user_version = 99");
        }
        assertThatThrownBy(() -> ca.digests(5)).hasMessageContaining("a later Coseal");
        Files.write(file, new byte[9000]);
        assertThatThrownBy(() -> ca.digests(5)).hasMessageContainingAll("record.db", "move it away");

        Files.delete(file);
        ca.copy(1, 5);
        assertThat(ca.digests(5)).isEqualTo(ca.digests(1));
        lab.dispatcherOf(5).close();
        assertThatThrownBy(() -> ca.digests(5)).hasMessageContaining("stopping");
    }
}
