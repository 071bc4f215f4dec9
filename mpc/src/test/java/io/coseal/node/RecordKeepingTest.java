package io.coseal.node;

import static io.coseal.node.BuiltInCa.BY_NO_ONE;
import static io.coseal.node.BuiltInCa.CLUSTER;
import static io.coseal.node.BuiltInCa.ID;
import static io.coseal.node.BuiltInCa.OPEN;
import static io.coseal.node.BuiltInCa.SIGNERS;
import static io.coseal.node.BuiltInCa.credential;
import static io.coseal.node.BuiltInCa.crl;
import static io.coseal.node.BuiltInCa.decision;
import static io.coseal.node.BuiltInCa.draft;
import static io.coseal.node.BuiltInCa.now;
import static io.coseal.node.BuiltInCa.serialOf;
import static io.coseal.node.BuiltInCa.state;
import static io.coseal.node.BuiltInCa.witnessed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.call.Call;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "nodes are the record": what a node takes into its record, and from whom. */
class RecordKeepingTest {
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
    void noEntryIsTakenThatDoesNotProveItselfAndTheOthersInItsCallAre() {
        byte[] leaf = draft().encode();
        Bytes signature = ca.sign(leaf);
        byte[] other = draft().encode();
        Fact.Revocations fact =
                new Fact.Revocations("web", List.of(now(leaf, REASON)), Optional.empty(), Optional.empty());
        Statement recorded = new Statement.Recorded(ID, fact);

        Map.<Entry, String>ofEntries(
                        Map.entry(
                                new Entry.Issued("web", Bytes.of(other), signature, BY_NO_ONE),
                                "not signed with key web"),
                        Map.entry(
                                new Entry.Begun(
                                        "web",
                                        Bytes.of(new byte[2 << 20]),
                                        ca.request(CLUSTER.service(), new byte[2 << 20]),
                                        BY_NO_ONE),
                                "at most 2 MiB"),
                        Map.entry(new Entry.Issued("mail", Bytes.of(leaf), signature, BY_NO_ONE), "no built-in CA"),
                        Map.entry(
                                new Entry.Begun("web", Bytes.of(other), ca.request(CLUSTER.service(), leaf), BY_NO_ONE),
                                "no caller asked"),
                        Map.entry(
                                new Entry.Begun(
                                        "web",
                                        Bytes.of(other),
                                        ca.request(CLUSTER.nodes().get(0).newest(), other),
                                        BY_NO_ONE),
                                "no caller asked"),
                        Map.entry(
                                new Entry.Stated(CLUSTER.localIdentity(1).sign(recorded)), "not signed by the service"),
                        Map.entry(
                                new Entry.Stated(CLUSTER.service()
                                        .sign(recorded)
                                        .merge(CLUSTER.requester().sign(recorded))),
                                "not signed by the service"),
                        Map.entry(
                                state(new Fact.Revocations("mail", fact.entries(), Optional.empty(), Optional.empty())),
                                "no built-in CA"))
                .forEach((entry, why) ->
                        assertThatThrownBy(() -> ca.keep(AWAY, entry)).hasMessageContaining(why));
        assertThat(ca.digests(5)).isEqualTo(ca.digests(6));

        Entry good = new Entry.Issued("web", Bytes.of(leaf), signature, BY_NO_ONE);
        assertThatThrownBy(() -> ca.keep(AWAY, decision(new Act.ClearQuarantine()), good))
                .isInstanceOf(CosealException.class);
        assertThat(ca.digests(5)).isEqualTo(ca.digests(1));
        assertThatThrownBy(() -> ca.keep(AWAY, Collections.nCopies(201, good).toArray(Entry[]::new)))
                .hasMessageContaining("at most 200");
    }

    @Test
    void noCaOrCredentialIsTakenOnTheServicesWordAlone() {
        Act grant = new Act.AddCredential(credential(Identity.generate("team"), "web", PermittedNames.ANY));
        Proposal unapproved = Proposal.of(ID, Optional.empty(), 0, grant, Instant.now());
        Proposal ahead =
                new Proposal(ID, Optional.empty(), 0, Long.MAX_VALUE, Instant.now(), new Act.RemoveCredential("team"));
        Approval elsewhere =
                new Approval(CLUSTER.approve("web", 1, new Act.AdoptCa("mail", List.of())), Optional.empty());
        Approval borrowed = new Approval(
                CLUSTER.approve(grant), witnessed(CLUSTER.approve(grant), 6).witnesses());

        Map.<Entry, String>ofEntries(
                        Map.entry(state(ca.fact(elsewhere, 1)), "did not give CA web that key"),
                        Map.entry(
                                state(ca.fact(
                                        new Approval(
                                                CLUSTER.service()
                                                        .countersign(
                                                                ca.charter().proposal()),
                                                Optional.empty()),
                                        1)),
                                "needs the approval"),
                        Map.entry(
                                state(new Fact.Ca(
                                        "web",
                                        7,
                                        1,
                                        ca.held.key(),
                                        ca.held.charter(),
                                        ca.charter(),
                                        Optional.empty(),
                                        List.of())),
                                "no generation 7"),
                        Map.entry(state(ca.fact(ca.charter(), Long.MAX_VALUE)), "dated in the future"),
                        Map.entry(
                                state(new Fact.Decision(
                                        witnessed(CLUSTER.service().sign(unapproved), 6))),
                                "needs the approval"),
                        Map.entry(state(new Fact.Decision(witnessed(CLUSTER.approve(grant), 3))), "most nodes"),
                        Map.entry(state(new Fact.Decision(borrowed)), "most nodes"),
                        Map.entry(
                                state(new Fact.Decision(
                                        witnessed(CLUSTER.administrator().sign(ahead), 6))),
                                "dated in the future"),
                        Map.entry(decision(new Act.ClearQuarantine()), "not kept on record"))
                .forEach((entry, why) ->
                        assertThatThrownBy(() -> ca.keep(AWAY, entry)).hasMessageContaining(why));
        assertThat(ca.digests(5)).isEqualTo(ca.digests(6));
    }

    @Test
    void aRevocationIsWhatItsCallerOrderedAndMayOrder() {
        Identity team = Identity.generate("team");
        ca.decide(new Act.AddCredential(credential(team, "web", PermittedNames.ANY)));
        byte[] own = draft().encode();
        byte[] others = draft().encode();
        ca.sign(own, "team", "tls-server", Optional.empty());
        ca.sign(others, "requester", "tls-server", Optional.empty());
        Instant soon = Instant.now().plusSeconds(60);
        Entry.Stated entry = ca.revocation(now(own, REASON), "team");

        Map.of(
                        new Statement.RevocationOrder(ID, "web", serialOf(others), REASON, soon), "another revocation",
                        new Statement.RevocationOrder(ID, "mail", serialOf(own), REASON, soon), "another revocation",
                        new Statement.RevocationOrder(ID, "web", serialOf(own), RevocationReason.SUPERSEDED, soon),
                                "another revocation",
                        new Statement.RevocationOrder(ID, "web", serialOf(own), REASON, Instant.EPOCH), "expired")
                .forEach((order, why) -> assertThatThrownBy(() -> revoke(entry, Optional.of(team.sign(order))))
                        .hasMessageContaining(why));
        Map.of(
                        ca.revocation(now(others, REASON), "team"), "only the certificates that it asked for",
                        ca.revocation(now(draft().encode(), REASON), "team"), "knows of no certificate",
                        ca.revocation(now(ca.certifyCa(), REASON), "requester"), "only an administrator",
                        ca.revocation(new Revocation(serialOf(own), soon.plusSeconds(600), REASON), "team"),
                                "not dated now",
                        state(new Fact.Revocations(
                                        "web", List.of(now(own, REASON)), Optional.empty(), Optional.empty())),
                                "names no caller",
                        decision(new Act.RemoveCredential("team")), "not for one revocation")
                .forEach((wrong, why) -> assertThatThrownBy(() -> revoke(wrong, Optional.empty()))
                        .hasMessageContaining(why));
        assertThat(ca.history(1, serialOf(own)).revocation()).isEmpty();

        revoke(entry, Optional.of(team.sign(new Statement.RevocationOrder(ID, "web", serialOf(own), REASON, soon))));
        assertThat(ca.history(1, serialOf(own)).entries()).last().asString().contains("Revoked", "team via service");
    }

    @Test
    void onceTheRuleIsOnACaIsRevokedOnlyWithTheQuorumAndEarlierRevocationsStand() {
        byte[] before = ca.certifyCa();
        byte[] after = ca.certifyCa();
        Revocation earlier = now(before, RevocationReason.SUPERSEDED);
        ca.keep(SIGNERS, ca.revocation(earlier, "admin"));
        ca.decide(new Act.RequireRevocationQuorum(List.of()));
        Revocation entry = now(after, REASON);
        byte[] twin = draft().set(tbs -> tbs.setSerialNumber(new ASN1Integer(new BigInteger(entry.serial(), 16))))
                .encode();

        assertThatThrownBy(() -> revoke(ca.revocation(entry, "admin"), Optional.empty()))
                .hasMessageContaining("needs the administrators' approval");
        assertThatThrownBy(() -> ca.keep(SIGNERS, ca.revocation(entry, "admin")))
                .hasMessageContaining("needs the administrators' approval");
        assertThatThrownBy(() -> ca.keep(SIGNERS, approved(entry, "web", twin, REASON)))
                .hasMessageContaining("needs the administrators' approval");
        assertThatThrownBy(() -> ca.sign(crl(1, earlier, entry))).hasMessageContaining("not on record as revoked");
        Stream.of(
                        approved(entry, "web", before, REASON),
                        approved(entry, "mail", after, REASON),
                        approved(entry, "web", after, RevocationReason.SUPERSEDED))
                .forEach(wrong -> assertThatThrownBy(() -> ca.keep(SIGNERS, wrong))
                        .hasMessageContaining("for another revocation"));

        ca.keep(SIGNERS, ca.revocation(earlier, "requester"));
        SIGNERS.forEach(
                node -> ca.call(node, new RecordCall.Revoke(approved(entry, "web", after, REASON), Optional.empty())));
        assertThat(ca.history(1, entry.serial()).entries())
                .last()
                .asString()
                .contains("admin via service", "[\"admin\"]");
        ca.sign(crl(1, earlier, entry));

        ca.keep(AWAY, decision(new Act.RequireRevocationQuorum(List.of(earlier.serial()))));
        ca.copy(1, 5);
        assertThat(ca.history(5, earlier.serial()).revocation()).contains(earlier);
    }

    @Test
    void aDraftThatClaimsToBeACasCannotShieldALeafFromRevocation() {
        ca.decide(new Act.RequireRevocationQuorum(List.of()));
        Draft draft = draft();
        byte[] leaf = draft.encode();
        ca.sign(leaf);
        byte[] planted = draft.with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        ca.keep(SIGNERS, new Entry.Begun("web", Bytes.of(planted), ca.request(CLUSTER.service(), planted), BY_NO_ONE));

        revoke(ca.revocation(now(leaf, REASON), "requester"), Optional.empty());
        assertThat(ca.history(1, serialOf(leaf)).revocation()).isPresent();
    }

    @Test
    void retiredAdministratorsKeysPermitNothingNew() {
        BuiltInCa outside = new BuiltInCa(lab, "ejbca", Policy.forOutsideCa(Draft.ISSUER, "requester"));
        BuiltInCa seen = new BuiltInCa(lab, "seen", Policy.forOutsideCa(Draft.ISSUER, "requester"));
        byte[] subordinate = ca.certifyCa();
        ca.decide(new Act.RequireRevocationQuorum(List.of()));
        String members = Json.write(CLUSTER.roster().current())
                .replace("\"generation\":0", "\"generation\":1")
                .replace(
                        Json.write(CLUSTER.administrator().publicPart()),
                        Json.write(Identity.generate("heir").publicPart()));
        Roster.History changed =
                CLUSTER.history().then(CLUSTER.approve(new Act.SetRoster(Json.read(members, Membership.class))));
        SIGNERS.forEach(node -> lab.call(node, new Call.SyncRoster(changed)));

        assertThatThrownBy(() -> ca.call(1, new RecordCall.Witness(CLUSTER.approve(new Act.RemoveCredential("team")))))
                .hasMessageContaining("and has 0");
        assertThatThrownBy(() -> ca.keep(SIGNERS, approved(now(subordinate, REASON), "web", subordinate, REASON)))
                .hasMessageContaining("needs the administrators' approval");
        assertThatThrownBy(() -> outside.recorded().sign(crl(1))).hasMessageContaining("service may not use this key");
        seen.keep(SIGNERS, state(seen.fact(witnessed(seen.charter().proposal(), 4), 1)));
        seen.sign(crl(1));
    }

    @Test
    void aDecisionIsWitnessedOnlyInTimeAndGetsAReceiptOnlyWhileItCounts() {
        Act removal = new Act.RemoveCredential("team");
        Signed stale = CLUSTER.administrator().sign(new Proposal(ID, Optional.empty(), 0, 1, Instant.EPOCH, removal));
        assertThatThrownBy(() -> ca.call(1, new RecordCall.Witness(stale))).hasMessageContaining("expired");

        Entry.Stated grant =
                decision(new Act.AddCredential(credential(Identity.generate("team"), "web", PermittedNames.ANY)));
        assertThat(ca.call(1, new RecordCall.Decide(decision(removal)))).isInstanceOf(Reply.Attestation.class);
        assertThatThrownBy(() -> ca.call(1, new RecordCall.Decide(grant))).hasMessageContaining("overtaken");
        assertThatThrownBy(() -> ca.call(1, new RecordCall.Decide(state(ca.fact(ca.charter(), 1)))))
                .hasMessageContaining("not for a decision");
    }

    private Entry.Stated approved(Revocation entry, String key, byte[] certificate, RevocationReason reason) {
        Approval approval = new Approval(
                CLUSTER.approve(key, 1, new Act.RevokeCa(Bytes.of(certificate), reason)), Optional.empty());
        return state(new Fact.Revocations("web", List.of(entry), Optional.empty(), Optional.of(approval)));
    }

    private void revoke(Entry.Stated entry, Optional<Signed> order) {
        ca.call(1, new RecordCall.Revoke(entry, order));
    }
}
