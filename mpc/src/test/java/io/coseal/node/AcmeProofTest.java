package io.coseal.node;

import static io.coseal.node.BuiltInCa.CLUSTER;
import static io.coseal.node.BuiltInCa.ID;
import static io.coseal.node.BuiltInCa.OPEN;
import static io.coseal.node.BuiltInCa.SIGNERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.acme.ClientKey;
import io.coseal.node.acme.Jws;
import io.coseal.node.acme.LoopbackDns;
import io.coseal.node.acme.LoopbackSite;
import io.coseal.node.acme.OrderId;
import io.coseal.node.call.Call;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.policy.Proof;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.AcmeProof;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.RevocationReason;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.DistributionPoint;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "nodes check the proof": the test plays a hostile service, under {@code --proof caller}. */
class AcmeProofTest {
    private static final String HOST = "www.a.test";
    private static final ProfileTerms PROFILE = new ProfileTerms(
            "tls-server",
            90,
            List.of(KeyUsageBit.DIGITAL_SIGNATURE),
            List.of("serverAuth"),
            List.of(),
            Optional.of("http://ca.test/crl/{ca}"));
    private static final String UNPROVEN = "have seen this account prove";

    private static Lab lab;
    private static LoopbackDns dns;
    private static LoopbackSite site;
    private static BuiltInCa ca;

    private ClientKey account;
    private ClientKey server;

    @BeforeAll
    static void start(@TempDir Path folder, @TempDir Path zone) throws IOException {
        lab = new Lab(folder);
        dns = new LoopbackDns(zone);
        site = new LoopbackSite("127.0.0.1", 0);
        ca = new BuiltInCa(lab, "web", OPEN.with(Optional.of(Proof.CALLER))).recorded();
    }

    @BeforeEach
    void enable() throws GeneralSecurityException {
        set(Optional.of(policy(false)));
        account = ClientKey.generate();
        server = ClientKey.generate();
    }

    @AfterAll
    static void stop() {
        lab.close();
        dns.close();
        site.close();
    }

    @Test
    void anHonestOrderGetsOneCertificateEvenAfterARestart() throws Exception {
        AcmeProof proof = proof(account, met(account, HOST, 1, 2));
        byte[] first = leaf(server, HOST).encode();
        issue(first, account.account().callerName(), proof);
        ca.restart();

        issue(first, account.account().callerName(), proof);
        refused(leaf(server, HOST), proof, "has been used for another certificate");
        assertThat(ca.history(1, BuiltInCa.serialOf(first)).entries().get(0))
                .contains(account.account().callerName() + " via service");
    }

    @Test
    void aChallengeThatWasNeverMetIsNotAttestedAndCannotBeClaimed() throws Exception {
        AcmeChallenge challenge = challenge(account, HOST);
        assertThat(lab.call(1, new Call.Validate("web", challenge, inAnHour()))).isInstanceOf(Reply.Unmet.class);

        Statement claim = new Statement.Validation(ID, "web", policy(false).digest(), challenge, inAnHour());
        Signed withOneCorruptNode = CLUSTER.service().sign(claim).merge(byNodes(claim, 1));
        for (Signed forged : List.of(withOneCorruptNode, byNodes(claim, 1, 4, 5))) {
            refused(leaf(server, HOST), proof(account, forged), UNPROVEN);
        }
        refused(leaf(server, HOST), proof(account), UNPROVEN);
        refused(leaf(server, HOST), proof(account, met(account, "other.a.test", 1, 2)), UNPROVEN);
        assertThatThrownBy(() -> ca.sign(
                        leaf(server, HOST).encode(), account.account().callerName(), "tls-server", Optional.empty()))
                .hasMessageContaining("neither a caller");
    }

    @Test
    void theCertificateIsJustWhatTheAccountAskedFor() throws Exception {
        AcmeProof proof = proof(account, met(account, HOST, 1, 2), met(account, "other.a.test", 1, 2));

        refused(leaf(ClientKey.generate(), HOST), proof, "in its key");
        refused(leaf(server, "other.a.test"), proof, "in its alternative names");
        refused(leaf(server, HOST).subject("CN=bank.example"), proof, "in its subject");
        refused(leaf(server, HOST).days(1, 30), proof, "in its start");
        refused(leaf(server, HOST).days(0, 91), proof, "not of profile");
        refused(leaf(server, HOST).without(Extension.cRLDistributionPoints), proof, "not of profile");
        refused(
                leaf(server, HOST)
                        .with(Extension.extendedKeyUsage, new ExtendedKeyUsage(KeyPurposeId.id_kp_codeSigning)),
                proof,
                "not of profile");
    }

    @Test
    void anotherAccountsAuthorizationIsWorthNothingUnlessItsKeyHandedOver() throws Exception {
        ClientKey victim = ClientKey.generate();
        List<Signed> victims = List.of(met(victim, HOST, 2, 3));
        String finalization = proof(account).finalization();
        String inner = account.sign(Map.of("jwk", account.jwk()), "{}");

        refused(leaf(server, HOST), proof(account, victims.get(0)), UNPROVEN);
        refused(
                leaf(server, HOST),
                new AcmeProof(victim.account().toJson(), List.of(), finalization, victims),
                "did not sign the request");
        refused(
                leaf(server, HOST),
                new AcmeProof(
                        victim.account().toJson(),
                        List.of(compact(account.sign(Map.of(), inner))),
                        finalization,
                        victims),
                "did not sign its key change");
        issue(
                leaf(server, HOST).encode(),
                account.account().callerName(),
                new AcmeProof(
                        victim.account().toJson(),
                        List.of(compact(victim.sign(Map.of(), inner))),
                        finalization,
                        victims));
    }

    @Test
    void anOldAttestationOrOrderIsRefusedAndNoneIsMadeToLast() throws Exception {
        AcmeChallenge challenge = challenge(account, HOST);
        Bytes policy = policy(false).digest();
        for (Statement stale : List.of(
                new Statement.Validation(
                        ID, "web", policy, challenge, Instant.now().minusSeconds(1)),
                new Statement.Validation(ID, "web", policy(true).digest(), challenge, inAnHour()),
                new Statement.Validation(ID, "other", policy, challenge, inAnHour()))) {
            refused(leaf(server, HOST), proof(account, byNodes(stale, 1, 2, 3)), UNPROVEN);
        }
        site.meet(challenge);
        assertThatThrownBy(() -> lab.call(
                        1, new Call.Validate("web", challenge, Instant.now().plus(Duration.ofHours(2)))))
                .hasMessageContaining("too far ahead");

        Signed fresh = met(account, HOST, 1, 2);
        refused(
                leaf(server, HOST),
                proof(account, "web", Instant.now().minus(Duration.ofDays(2)), fresh),
                "ACME order expired");
        refused(leaf(server, HOST), proof(account, "other", Instant.now(), fresh), "another CA");
    }

    @Test
    void onlyTheAdministratorsTurnItOn() throws Exception {
        AcmeProof proof = proof(account, met(account, HOST, 1, 2));
        set(Optional.empty());
        int before = site.requests();
        Entry.Stated unwitnessed = BuiltInCa.state(new Fact.Decision(
                new Approval(CLUSTER.approve(new Act.SetAcme("web", Optional.of(policy(false)))), Optional.empty())));

        assertThatThrownBy(() -> ca.keep(SIGNERS, unwitnessed)).hasMessageContaining("most nodes");
        assertThatThrownBy(() -> met(account, HOST, 1)).hasMessageContaining("not enabled ACME");
        refused(leaf(server, HOST), proof, "not enabled ACME");
        assertThat(site.requests()).isEqualTo(before);
        Entry.Stated revocation = ca.revocation(
                BuiltInCa.now(leaf(server, HOST).encode(), RevocationReason.SUPERSEDED),
                account.account().callerName());
        assertThatThrownBy(() -> ca.call(1, new RecordCall.Revoke(revocation, Optional.empty())))
                .hasMessageContaining("neither a caller");
    }

    @Test
    void aBoundAccountStaysWithinItsCredentialsScope() throws Exception {
        byte[] leaf = leaf(server, HOST).encode();
        AcmeProof unbound = proof(account, met(account, HOST, 1, 2));
        assertThatThrownBy(() -> issue(leaf, "admin", unbound)).hasMessageContaining("not bound");

        set(Optional.of(policy(true)));
        AcmeProof proof = proof(account, met(account, HOST, 1, 2));
        for (String domain : List.of("a.test", "b.test")) {
            PermittedNames names =
                    new PermittedNames(List.of(domain), List.of(), List.of(), List.of(), List.of(), false);
            ca.decide(new Act.AddCredential(BuiltInCa.credential(Identity.generate(domain), "web", names)));
        }
        ca.decide(new Act.AddCredential(
                BuiltInCa.credential(Identity.generate("elsewhere"), "other", PermittedNames.ANY)));
        refused(leaf(server, HOST), proof, "not bound");
        assertThatThrownBy(() -> issue(leaf, "b.test", proof)).hasMessageContaining("outside the scope");
        assertThatThrownBy(() -> issue(leaf, "elsewhere", proof)).hasMessageContaining("only for CA other");
        issue(leaf, "a.test", proof);
    }

    private static AcmePolicy policy(boolean requireBinding) {
        return new AcmePolicy(
                PROFILE,
                site.port(),
                site.port(),
                Optional.of(dns.address()),
                List.of("127.0.0.1"),
                Optional.empty(),
                requireBinding);
    }

    private static void set(Optional<AcmePolicy> policy) {
        ca.decide(new Act.SetAcme("web", policy));
    }

    private static Instant inAnHour() {
        return Instant.now().plusSeconds(3600);
    }

    private static AcmeChallenge challenge(ClientKey holder, String host) throws Exception {
        return new AcmeChallenge(
                Identifier.ofHost(host),
                AcmeChallenge.Method.HTTP,
                Bytes.random(16).hex(),
                holder.account().thumbprint());
    }

    private static Signed met(ClientKey holder, String host, int... nodes) throws Exception {
        Call.Validate call = new Call.Validate("web", challenge(holder, host), inAnHour());
        site.meet(call.challenge());
        return IntStream.of(nodes)
                .mapToObj(node -> ((Reply.Attestation) lab.call(node, call)).signed())
                .reduce(Signed::merge)
                .orElseThrow();
    }

    private static Signed byNodes(Statement statement, int... nodes) {
        return IntStream.of(nodes)
                .mapToObj(node -> CLUSTER.localIdentity(node).sign(statement))
                .reduce(Signed::merge)
                .orElseThrow();
    }

    private AcmeProof proof(ClientKey holder, Signed... validations) throws Exception {
        return proof(holder, "web", Instant.now(), validations);
    }

    private AcmeProof proof(ClientKey holder, String from, Instant ordered, Signed... validations) throws Exception {
        String url = "https://ca.test/acme/" + from + "/order/" + OrderId.generate(ordered) + "/finalize";
        return new AcmeProof(
                holder.account().toJson(),
                List.of(),
                compact(holder.sign(Map.of("url", url), server.finalization(HOST))),
                List.of(validations));
    }

    private static String compact(String flattened) {
        return Jws.parseFlattened(flattened).compact();
    }

    private static Draft leaf(ClientKey key, String host) {
        DistributionPointName crl = new DistributionPointName(
                new GeneralNames(new GeneralName(GeneralName.uniformResourceIdentifier, "http://ca.test/crl/web")));
        return BuiltInCa.draft()
                .with(
                        Extension.cRLDistributionPoints,
                        new CRLDistPoint(new DistributionPoint[] {new DistributionPoint(crl, null, null)}))
                .name(GeneralName.dNSName, host)
                .set(tbs -> tbs.setSubject(new X500Name(new RDN[0])))
                .set(tbs -> tbs.setSubjectPublicKeyInfo(key.info()));
    }

    private static void issue(byte[] draft, String caller, AcmeProof proof) {
        ca.sign(
                CLUSTER.service(),
                draft,
                Optional.empty(),
                Optional.of(new Commission(caller, "tls-server", Optional.empty(), Optional.of(proof))));
    }

    private void refused(Draft draft, AcmeProof proof, String why) {
        assertThatThrownBy(() -> issue(draft.encode(), account.account().callerName(), proof))
                .hasMessageContaining(why);
    }
}
