package io.coseal.signer.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.fail;

import io.coseal.client.Api;
import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.BuiltInCa;
import io.coseal.node.Lab;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.node.record.RecordSet;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.store.EmbeddedDatabase;
import io.coseal.signer.store.EntryRepository;
import io.coseal.signer.store.KeyRepository;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.SignedCrl;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a compromised node cannot put into the service's database. */
class RecordImporterTest {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Roster ROSTER = CLUSTER.roster();
    private static final Entry.Origin ORIGIN = new Entry.Origin(Optional.of("team"), "tls-server");

    private static Lab lab;
    private static BuiltInCa ca;

    private Database database;
    private CertificateRepository certificates;
    private RecordImporter importer;

    @BeforeAll
    static void createKey(@TempDir Path folder) {
        lab = new Lab(folder);
        ca = new BuiltInCa(lab, "web", BuiltInCa.OPEN).recorded();
    }

    @BeforeEach
    void open(@TempDir Path folder) {
        Clock clock = Clock.systemUTC();
        database = EmbeddedDatabase.open(folder);
        certificates = new CertificateRepository(database, clock);
        KeyRepository keys = new KeyRepository(database, clock);
        keys.put(ca.held.record(), new Api.KeyEntry(ca.held.key(), ca.held.charter(), ca.held.terms()));
        importer = new RecordImporter(
                ROSTER,
                new EntryRepository(database, certificates),
                keys,
                new CaRepository(database),
                new RevocationRepository(database),
                new SettingRepository(database, ROSTER),
                clock);
        importer.keep(BuiltInCa.state(ca.fact(ca.charter(), 2)));
    }

    @AfterEach
    void close() {
        database.close();
    }

    @AfterAll
    static void stop() {
        lab.close();
    }

    @Test
    void aNodeInventsNoCertificateRevocationCredentialOrCrl() {
        byte[] leaf = BuiltInCa.draft().encode();
        Fact revocation = ca.revocation(BuiltInCa.now(leaf, RevocationReason.SUPERSEDED), "admin")
                .fact();
        Fact grant = BuiltInCa.decision(new Act.AddCredential(
                        BuiltInCa.credential(Identity.generate("team"), "web", PermittedNames.ANY)))
                .fact();
        Bytes onAnother = ca.sign(BuiltInCa.draft().encode());
        List<Bytes> before = importer.entries().digests();

        assertThat(importer.keepValid(List.of(
                        new Entry.Issued("web", Bytes.of(leaf), onAnother, ORIGIN),
                        new Entry.Begun(
                                "web",
                                Bytes.of(leaf),
                                ca.request(CLUSTER.nodes().get(0).newest(), leaf),
                                ORIGIN),
                        new Entry.Stated(
                                CLUSTER.localIdentity(1).sign(new Statement.Recorded(ROSTER.cluster(), revocation))),
                        new Entry.Stated(
                                CLUSTER.localIdentity(1).sign(new Statement.Recorded(ROSTER.cluster(), grant))))))
                .isZero();
        assertThatThrownBy(() -> importer.keepCrl(
                        importer.cas().all().get(0), new SignedCrl(Bytes.of(BuiltInCa.crl(9)), onAnother)))
                .hasMessageContaining("not signed with key web");
        assertThat(importer.entries().digests()).isEqualTo(before);
    }

    @Test
    void aCasCertificateIsKnownAsOneWhateverANodeCallsItAndIsNotRevokedWithoutTheQuorum() {
        byte[] subordinate = ca.certifyCa();
        Entry genuine = ((Reply.Entries)
                        ca.call(1, new RecordCall.ReadEntries(Entry.Kind.CERTIFICATE, Bytes.digestOf(subordinate))))
                .page()
                .entries()
                .get(0);
        importer.keepValid(
                List.of(new Entry.Issued("web", Bytes.of(subordinate), ((Entry.Issued) genuine).signature(), ORIGIN)));
        importer.keep(BuiltInCa.decision(new Act.RequireRevocationQuorum(List.of())));

        assertThatThrownBy(() ->
                        importer.keep(ca.revocation(BuiltInCa.now(subordinate, RevocationReason.SUPERSEDED), "admin")))
                .hasMessageContaining("needs the administrators' approval");
    }

    @Test
    void aCertificateThatComesAfterItsRevocationOrAfterAPlantedDraftStaysRevoked() {
        Draft draft = BuiltInCa.draft();
        byte[] leaf = draft.encode();
        byte[] planted = draft.subject("CN=harmless").encode();
        Revocation revoked = BuiltInCa.now(leaf, RevocationReason.KEY_COMPROMISE);
        importer.keep(ca.revocation(revoked, "admin"));
        importer.keepValid(
                List.of(new Entry.Begun("web", Bytes.of(planted), ca.request(CLUSTER.service(), planted), ORIGIN)));
        assertThat(importer.revocations()
                        .expiringAfter("web", OptionalInt.empty(), Instant.now().plus(Duration.ofDays(99))))
                .containsExactly(revoked);
        importer.keepValid(List.of(new Entry.Issued("web", Bytes.of(leaf), ca.sign(leaf), ORIGIN)));

        CaApi.Summary row =
                certificates.find("web", revoked.serial()).orElseThrow().summary();
        assertThat(row.revocation()).contains(revoked);
        assertThat(List.of(row.subject(), row.caller()))
                .containsExactly("CN=www.example.com,O=Example", Optional.of("team"));
    }

    @Test
    void neitherAnOlderEntryNorAPlantedOneUndoesWhatTheAdministratorsDid() {
        List<Bytes> first = chain();
        List<Bytes> second = chain();
        List<Bytes> planted = chain();
        Stream.of(
                        adopted(second, second, 4),
                        adopted(first, first, 3),
                        adopted(second, planted, 5),
                        adopted(second, List.of(), 6))
                .forEach(importer::keep);
        assertThat(importer.cas().all().get(0).authority().chain()).isEqualTo(second);

        Entry.Stated grant = BuiltInCa.decision(
                new Act.AddCredential(BuiltInCa.credential(Identity.generate("team"), "web", PermittedNames.ANY)));
        importer.keep(BuiltInCa.decision(new Act.RemoveCredential("team")));
        importer.keep(grant);
        assertThat(importer.settings().credential("team")).isEmpty();
    }

    @Test
    void aNodeGainsNoTimeByDraftsOrByEntriesThatWereNotAskedFor() {
        byte[] leaf = BuiltInCa.draft().encode();
        Entry draft = new Entry.Begun("web", Bytes.of(leaf), ca.request(CLUSTER.service(), leaf), ORIGIN);
        Entry unasked = BuiltInCa.decision(new Act.RemoveCredential("team"));
        Function<CallEnvelope, Reply> liar =
                call -> ((Call.OnRecord) call.call()).request() instanceof RecordCall.ListIds
                        ? new Reply.Result(draft.id())
                        : new Reply.Entries(new RecordSet.Page(List.of(draft, unasked), 0));
        NodeCopy copy = new NodeCopy(liar, 1, new Reply.Holdings(List.of(), List.of()), importer);

        copy.pull(importer.entries().digests(), () -> fail("nothing here counts as progress"));
        assertThat(certificates.find("web", BuiltInCa.serialOf(leaf))).isPresent();
        assertThat(importer.entries().find(unasked.kind(), unasked.id())).isEmpty();
    }

    @Test
    void aPullAndAPushLeaveBothCopiesAlikeWhateverEachLacked() {
        ca.sign(BuiltInCa.draft().encode());
        ca.sign(BuiltInCa.crl(7));
        importer.keep(BuiltInCa.decision(new Act.RemoveCredential("team")));
        Supplier<Reply.Holdings> holdings = () -> (Reply.Holdings) ca.call(1, new RecordCall.Summarize());
        NodeCopy copy = new NodeCopy(call -> lab.call(1, call), 1, holdings.get(), importer);

        copy.pull(importer.entries().digests(), () -> {});
        assertThat(copy.push(importer.entries().digests())).isTrue();
        assertThat(importer.entries().digests()).isEqualTo(holdings.get().digests());
        assertThat(importer.cas().nextCrlNumber("web")).isEqualTo(8);
    }

    /** Of the CA's key. Its signature plays no part here. */
    private static List<Bytes> chain() {
        SubjectPublicKeyInfo key =
                SubjectPublicKeyInfo.getInstance(ca.held.record().publicKey().toArray());
        return List.of(Certificates.signed(
                Bytes.of(BuiltInCa.draft()
                        .set(tbs -> tbs.setSubjectPublicKeyInfo(key))
                        .encode()),
                Bytes.random(8)));
    }

    private static Entry.Stated adopted(List<Bytes> approved, List<Bytes> claimed, long sequence) {
        Approval charter = new Approval(CLUSTER.approve("web", 1, new Act.AdoptCa("web", approved)), Optional.empty());
        return BuiltInCa.state(
                new Fact.Ca("web", 1, sequence, ca.held.key(), ca.held.charter(), charter, Optional.empty(), claimed));
    }
}
