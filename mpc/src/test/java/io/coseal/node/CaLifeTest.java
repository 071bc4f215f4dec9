package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.CrlState;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the nodes hold a hostile service to, through holds, partitions, rollovers, retirement and deletion. */
class CaLifeTest {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final List<Integer> SIGNERS = BuiltInCa.SIGNERS;
    private static Lab lab;

    @BeforeAll
    static void start(@TempDir Path folder) {
        lab = new Lab(folder);
    }

    @AfterAll
    static void close() {
        lab.close();
    }

    @Test
    void onlyAHoldIsReleasedAndOnlyOnRecord() {
        BuiltInCa ca = newCa("holds");
        Revocation hold = new Revocation("01", Instant.now().minusSeconds(9), RevocationReason.CERTIFICATE_HOLD);
        Revocation forGood = new Revocation("02", hold.time(), RevocationReason.SUPERSEDED, Optional.empty());
        ca.keep(SIGNERS, ca.revocation(hold, "admin"), ca.revocation(forGood, "admin"));
        assertThatThrownBy(() -> ca.sign(BuiltInCa.crl(1, forGood))).hasMessageContaining("drops the revocation of 01");
        assertThatThrownBy(() -> ca.sign(
                        BuiltInCa.crl(1, forGood, new Revocation("01", hold.time(), RevocationReason.SUPERSEDED))))
                .hasMessageContaining("gives 01");
        ca.sign(BuiltInCa.crl(1, hold, forGood));

        ca.keep(SIGNERS, ca.revocation(release("01", 0), "admin"), ca.revocation(release("02", 0), "admin"));

        assertThatThrownBy(() -> ca.sign(BuiltInCa.crl(2))).hasMessageContaining("drops the revocation of 02");
        ca.sign(BuiltInCa.crl(2, forGood));
        assertThatThrownBy(() -> ca.keep(SIGNERS, ca.revocation(release("01", 3600), "admin")))
                .hasMessageContaining("dated in the future");
    }

    @Test
    void aCredentialReleasesNothing() {
        BuiltInCa ca = newCa("stolen");
        ca.decide(new Act.AddCredential(BuiltInCa.credential(Identity.generate("team"), ca.name, PermittedNames.ANY)));
        byte[] leaf = BuiltInCa.draft().encode();
        ca.sign(leaf, "team", "tls-server", Optional.empty());

        assertThatThrownBy(() -> ca.call(
                        1,
                        new RecordCall.Revoke(
                                ca.revocation(release(BuiltInCa.serialOf(leaf), 0), "team"), Optional.empty())))
                .hasMessageContaining("cannot release");
    }

    @Test
    void anOrderCoversEachOfManySerials() {
        BuiltInCa ca = newCa("many");
        Identity administrator = CLUSTER.administrator();
        Optional<Signed> order = Optional.of(administrator.sign(new Statement.RevocationOrder(
                BuiltInCa.ID,
                ca.name,
                "01",
                RevocationReason.SUPERSEDED,
                Instant.now().plusSeconds(99),
                Optional.empty(),
                Optional.of(List.of("02")))));
        Function<String, RecordCall> revoking = serials -> new RecordCall.RevokeAll(
                BuiltInCa.state(new Fact.Revocations(
                        ca.name,
                        Stream.of(serials.split(" "))
                                .map(serial -> new Revocation(serial, Instant.now(), RevocationReason.SUPERSEDED))
                                .toList(),
                        Optional.of(administrator.name()),
                        Optional.empty())),
                order);

        assertThat(List.of("01", "01 03", "01 02 03"))
                .allSatisfy(serials -> assertThatThrownBy(() -> ca.call(1, revoking.apply(serials)))
                        .hasMessageContaining("ordered another"));
        ca.call(1, revoking.apply("01 02"));
        assertThat(ca.history(1, "02").revocation()).isPresent();
    }

    @Test
    void aPartitionsCrlListsAllOfThatPartition() {
        BuiltInCa ca = newCa("parts");
        Revocation plain = new Revocation("01", Instant.now(), RevocationReason.SUPERSEDED);
        Revocation inSecond =
                new Revocation(Serials.hex(CrlPartitions.newSerialIn(2)), Instant.now(), RevocationReason.SUPERSEDED);
        ca.keep(SIGNERS, ca.revocation(plain, "admin"), ca.revocation(inSecond, "admin"));

        assertThatThrownBy(() -> ca.sign(partition(1, List.of("a~~1")))).hasMessageContaining("have not allowed");
        ca.decide(new Act.PartitionCrls(ca.name));
        assertThatThrownBy(() -> ca.sign(partition(1, List.of("a~~2"))))
                .hasMessageContaining("drops the revocation of " + inSecond.serial());
        assertThatThrownBy(() -> ca.sign(partition(1, List.of("a"), inSecond))).hasMessageContaining("not on record");
        assertThatThrownBy(() -> ca.sign(BuiltInCa.crl(1, plain))).hasMessageContaining("drops");
        assertThatThrownBy(() -> ca.sign(partition(1, List.of("a~~1", "a~~2")))).hasMessageContaining("one partition");
        assertThatThrownBy(() -> ca.sign(partition(1, List.of("a~~%32")))).hasMessageContaining("one partition");
        ca.sign(partition(1, List.of("a"), plain));
        ca.sign(partition(2, List.of("a~~1")));
        byte[] second = partition(3, List.of("a~~2"), inSecond);
        Bytes signature = ca.sign(second);

        assertThat(((Reply.Holdings) ca.call(1, new RecordCall.Summarize())).crls())
                .contains(new CrlState(ca.name, BigInteger.ONE, BigInteger.valueOf(3)));
        assertThatThrownBy(() -> lab.call(
                        4, new CallEnvelope(new Call.OnRecord(new RecordCall.KeepCrl(ca.name, signature)), second)))
                .hasMessageContaining("not kept on record");
    }

    @Test
    void aNewKeyCarriesTheOldOnesRevocationsAndNeedsTheQuorumForItsCas() {
        BuiltInCa old = newCa("rolled");
        old.decide(new Act.RequireRevocationQuorum(List.of()));
        Revocation ofCa = BuiltInCa.now(old.certifyCa(), RevocationReason.SUPERSEDED);
        Revocation earlier = new Revocation("01", Instant.now(), RevocationReason.SUPERSEDED);
        old.keep(SIGNERS, old.revocation(earlier, "admin"));
        BuiltInCa next = new BuiltInCa(lab, "rolled-2", BuiltInCa.OPEN);
        Approval charter = new Approval(
                CLUSTER.approve(
                        next.name,
                        1,
                        new Act.SignForCa(Bytes.EMPTY, Optional.of(Act.NewCa.of(old.name, next.name, 2)))),
                Optional.empty());
        IntFunction<Entry> generation = number -> BuiltInCa.state(new Fact.Ca(
                old.name, number, 1, next.held.key(), next.held.charter(), charter, Optional.empty(), List.of()));
        assertThatThrownBy(() -> next.keep(SIGNERS, generation.apply(1))).hasMessageContaining("no generation 1");

        next.keep(SIGNERS, generation.apply(2));

        assertThatThrownBy(() -> next.sign(BuiltInCa.crl(1))).hasMessageContaining("drops the revocation of 01");
        next.sign(BuiltInCa.crl(1, earlier));
        assertThatThrownBy(() -> next.keep(SIGNERS, next.revocation(ofCa, "admin")))
                .hasMessageContaining("needs the administrators' approval");
    }

    @Test
    void aKeyThatWasRevokedAsCompromisedIsNotCertifiedAgain() {
        try (Lab own = new Lab(lab.folderOf(1).path().resolveSibling("apart"))) {
            BuiltInCa ca = new BuiltInCa(own, "first", BuiltInCa.OPEN).recorded();
            BuiltInCa other = new BuiltInCa(own, "second", BuiltInCa.OPEN).recorded();
            byte[] superseded = BuiltInCa.draft().encode();
            ca.sign(superseded);
            ca.keep(SIGNERS, ca.revocation(BuiltInCa.now(superseded, RevocationReason.SUPERSEDED), "admin"));
            other.sign(BuiltInCa.draft().encode());

            ca.keep(SIGNERS, ca.revocation(BuiltInCa.now(superseded, RevocationReason.KEY_COMPROMISE), "admin"));

            assertThatThrownBy(() -> other.sign(BuiltInCa.draft().encode()))
                    .hasMessageContaining("revoked as compromised");
            other.certifyCa();
        }
    }

    @Test
    void aRetiredCaSignsCrlsButNoCertificate() {
        BuiltInCa ca = newCa("retired");
        assertThatThrownBy(() -> ca.keep(SIGNERS, unwitnessed(new Act.RetireCa(ca.name))))
                .hasMessageContaining("most nodes");

        ca.decide(new Act.RetireCa(ca.name));

        assertThatThrownBy(() -> ca.sign(BuiltInCa.draft().encode())).hasMessageContaining("is retired");
        assertThatThrownBy(ca::certifyCa).hasMessageContaining("is retired");
        ca.sign(BuiltInCa.crl(1));
    }

    @Test
    void aKeyIsErasedOnlyIfMostNodesFoundItUnused() {
        BuiltInCa used = newCa("used");
        used.sign(BuiltInCa.draft().encode());
        BuiltInCa idle = newCa("idle");
        Act deletion = new Act.DeleteKey(idle.name, idle.held.record().publicKey());
        assertThatThrownBy(() -> used.call(
                        1,
                        new RecordCall.Witness(CLUSTER.approve(
                                new Act.DeleteKey(used.name, used.held.record().publicKey())))))
                .hasMessageContaining("is in use");
        assertThatThrownBy(() -> idle.keep(SIGNERS, unwitnessed(deletion))).hasMessageContaining("most nodes");
        idle.decide(new Act.DeleteKey(idle.name, used.held.record().publicKey()));
        assertThat(lab.held(1, idle.name)).isPresent();

        idle.decide(deletion);

        assertThat(SIGNERS)
                .allMatch(node -> lab.held(node, idle.name).isEmpty()
                        && lab.storeOf(node).find(idle.name).isEmpty());
        assertThat(lab.held(1, used.name)).isPresent();
    }

    @Test
    void aKeyInABuiltInCasNameGivesTheServiceNoCrlUntilItIsOnRecord() {
        try (Lab own = new Lab(lab.folderOf(1).path().resolveSibling("rollover"))) {
            BuiltInCa first = new BuiltInCa(own, "web", BuiltInCa.OPEN);
            BuiltInCa next = new BuiltInCa(own, "web-2", BuiltInCa.OPEN);
            byte[] root = BuiltInCa.draft()
                    .subject(Draft.ISSUER)
                    .with(Extension.basicConstraints, new BasicConstraints(true))
                    .encode();
            Bytes certificate = Bytes.of(Der.sequence(
                    root, Der.encode(BuiltInCa.SPEC.algorithm().identifier()), Der.encode(new DERBitString(0))));
            next.sign(BuiltInCa.crl(1));
            first.keep(
                    SIGNERS,
                    BuiltInCa.state(new Fact.Ca(
                            "web",
                            1,
                            1,
                            first.held.key(),
                            first.held.charter(),
                            first.charter(),
                            Optional.empty(),
                            List.of(certificate))));

            assertThatThrownBy(() -> next.sign(BuiltInCa.crl(2))).hasMessageContaining("is not on record as its key");
        }
    }

    @Test
    void anApprovedRevocationEarnsNoReceiptForSomeOtherOrder() {
        BuiltInCa ca = newCa("receipt");
        byte[] subordinate = ca.certifyCa();
        Signed approval = BuiltInCa.CLUSTER.approve(
                ca.name, 2, new Act.RevokeCa(Bytes.of(subordinate), RevocationReason.SUPERSEDED));
        Entry.Stated approved = BuiltInCa.state(new Fact.Revocations(
                ca.name,
                List.of(BuiltInCa.now(subordinate, RevocationReason.SUPERSEDED)),
                Optional.empty(),
                Optional.of(new Approval(approval, Optional.empty()))));
        Signed order = BuiltInCa.CLUSTER
                .requester()
                .sign(new Statement.RevocationOrder(
                        BuiltInCa.ID,
                        ca.name,
                        "01",
                        RevocationReason.SUPERSEDED,
                        Instant.now().plusSeconds(60)));

        assertThatThrownBy(() -> ca.call(1, new RecordCall.RevokeAll(approved, Optional.of(order))))
                .hasMessageContaining("stored by itself");
    }

    private static BuiltInCa newCa(String name) {
        return new BuiltInCa(lab, name, BuiltInCa.OPEN).recorded();
    }

    private static Revocation release(String serial, int secondsAhead) {
        return new Revocation(serial, Instant.now().plusSeconds(secondsAhead), RevocationReason.RELEASED);
    }

    private static Entry unwitnessed(Act act) {
        return BuiltInCa.state(new Fact.Decision(BuiltInCa.witnessed(CLUSTER.approve(act), 3)));
    }

    private static byte[] partition(int number, List<String> paths, Revocation... entries) {
        List<String> urls =
                paths.stream().map("http://pki.example/crl/"::concat).toList();
        Extension scope =
                new Extension(Extension.issuingDistributionPoint, true, Der.encode(CrlPartitions.scope(urls)));
        return BuiltInCa.crl(BigInteger.valueOf(number), list -> {}, List.of(scope), entries);
    }
}
