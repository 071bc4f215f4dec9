package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Bucket;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Commission;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.Time;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;

/** A built-in CA on nodes 1 to 3 of a lab, of which all nodes know. The test plays the service, honest or not. */
public final class BuiltInCa {
    static final Founding CLUSTER = Lab.CLUSTER;
    static final Bytes ID = CLUSTER.roster().cluster();
    static final List<Integer> SIGNERS = List.of(1, 2, 3);
    static final KeySpec SPEC = Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);
    public static final Policy OPEN = Policy.standard(Draft.ISSUER, PermittedNames.ANY);
    static final Entry.Origin BY_NO_ONE = new Entry.Origin(Optional.empty(), "external");

    final String name;
    public final HeldKey held;
    private final Lab lab;
    private Optional<Bytes> group = Optional.empty();

    /** As yet it is only a key, such as EJBCA has. */
    public BuiltInCa(Lab lab, String name, Policy policy) {
        this(lab, lab.create(name, SPEC, SIGNERS, Optional.of(policy)));
    }

    BuiltInCa(Lab lab, HeldKey held) {
        this.lab = lab;
        this.held = held;
        name = held.record().name();
    }

    public BuiltInCa recorded() {
        keep(CLUSTER.roster().nodeIds(), state(fact(charter(), 1)));
        return this;
    }

    public Approval charter() {
        return new Approval(CLUSTER.approve(name, 1, new Act.AdoptCa(name, List.of())), Optional.empty());
    }

    public Fact.Ca fact(Approval charter, long sequence) {
        return new Fact.Ca(name, 1, sequence, held.key(), held.charter(), charter, Optional.empty(), List.of());
    }

    public static Entry.Stated state(Fact fact) {
        return new Entry.Stated(CLUSTER.service().sign(new Statement.Recorded(ID, fact)));
    }

    static Approval witnessed(Signed approval, int nodes) {
        return new Approval(
                approval,
                IntStream.rangeClosed(1, nodes)
                        .mapToObj(node ->
                                CLUSTER.localIdentity(node).sign(new Statement.Witnessed(ID, approval.digest())))
                        .reduce(Signed::merge));
    }

    public static Entry.Stated decision(Act act) {
        return state(new Fact.Decision(witnessed(CLUSTER.approve(act), 4)));
    }

    public static Credential credential(Identity holder, String ca, PermittedNames names, ProfileTerms... profiles) {
        return new Credential(
                holder.publicPart(),
                List.of(ca),
                names,
                ExcludedNames.NONE,
                List.of(profiles),
                Instant.now().plusSeconds(3600));
    }

    public Reply call(int node, RecordCall call) {
        return lab.call(node, new Call.OnRecord(call));
    }

    void keep(List<Integer> nodes, Entry... entries) {
        nodes.forEach(node -> call(node, new RecordCall.KeepEntries(List.of(entries))));
    }

    void decide(Act act) {
        keep(SIGNERS, decision(act));
    }

    public Entry.Stated revocation(Revocation entry, String caller) {
        return state(new Fact.Revocations(name, List.of(entry), Optional.of(caller), Optional.empty()));
    }

    Statement.History history(int node, String serial) {
        Reply.Attestation word = (Reply.Attestation) call(node, new RecordCall.AttestHistory(name, serial));
        return word.signed().unverified(Statement.History.class);
    }

    public Signed request(Identity requester, byte[] message) {
        return requester.sign(Statement.SignRequest.of(ID, name, message, SignOptions.USUAL, Instant.now()));
    }

    /** In the service's own name. */
    public Bytes sign(byte[] message) {
        return sign(CLUSTER.service(), message, Optional.empty(), Optional.empty());
    }

    Bytes sign(byte[] message, String caller, String profile, Optional<Signed> order) {
        return sign(CLUSTER.service(), message, Optional.empty(), Optional.of(new Commission(caller, profile, order)));
    }

    /** @throws CosealException the one that all signers gave */
    Bytes sign(Identity requester, byte[] message, Optional<Signed> approval, Optional<Commission> commission) {
        group = group.or(() -> Optional.of(lab.openGroup(held.record(), SIGNERS, Lab.Fault.NONE)));
        Call call = new Call.Sign(group.orElseThrow(), request(requester, message), approval, commission);
        Map<Integer, Reply.Result> results =
                lab.ask(SIGNERS, new CallEnvelope(call, message), Reply.Result.class, Lab.Fault.NONE);
        if (results.isEmpty()) {
            assertThat(SIGNERS)
                    .map(node -> lab.failureOf(node).getMessage())
                    .containsOnly(lab.failureOf(1).getMessage());
            throw lab.failureOf(1);
        }
        assertThat(held.record().verifies(message, results.get(1).bytes())).isTrue();
        return results.get(1).bytes();
    }

    /** Gives the signed part of a subordinate CA's certificate. */
    public byte[] certifyCa() {
        byte[] draft = draft().with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        Signed approval = CLUSTER.approve(name, 1, new Act.SignForCa(Bytes.of(draft), Optional.empty()));
        sign(CLUSTER.service(), draft, Optional.of(approval), Optional.empty());
        return draft;
    }

    void restart() {
        SIGNERS.forEach(lab::restartLater);
        group = Optional.empty();
    }

    public static Draft draft() {
        return new Draft(SPEC.algorithm());
    }

    public static String serialOf(byte[] certificate) {
        return ToBeSigned.Cert.onRecord(Bytes.of(certificate)).serial();
    }

    public static Revocation now(byte[] certificate, RevocationReason reason) {
        return new Revocation(serialOf(certificate), Instant.now(), reason);
    }

    public static byte[] crl(long number, Revocation... entries) {
        return crl(BigInteger.valueOf(number), list -> {}, List.of(), entries);
    }

    static byte[] crl(
            BigInteger number, Consumer<V2TBSCertListGenerator> change, List<Extension> more, Revocation... entries) {
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(SPEC.algorithm().identifier());
        list.setIssuer(Names.parse(Draft.ISSUER));
        list.setThisUpdate(Draft.day(0));
        list.setNextUpdate(Draft.day(7));
        for (Revocation entry : entries) {
            list.addCRLEntry(
                    new ASN1Integer(new BigInteger(entry.serial(), 16)),
                    new Time(Date.from(entry.time())),
                    entry.reason().code());
        }
        Extension numbered = new Extension(Extension.cRLNumber, false, Der.encode(new ASN1Integer(number)));
        list.setExtensions(
                new Extensions(Stream.concat(Stream.of(numbered), more.stream()).toArray(Extension[]::new)));
        change.accept(list);
        return Der.encode(list.generateTBSCertList());
    }

    List<Bytes> digests(int node) {
        return ((Reply.Holdings) call(node, new RecordCall.Summarize())).digests();
    }

    List<Bytes> ids(int node, Entry.Kind kind) {
        return Bucket.ALL.stream()
                .filter(bucket -> bucket.kind() == kind)
                .flatMap(bucket ->
                        Bucket.split(((Reply.Result) call(node, new RecordCall.ListIds(bucket))).bytes()).stream())
                .toList();
    }

    void copy(int from, int to) {
        for (Entry.Kind kind : Entry.Kind.values()) {
            Reply.Entries read =
                    (Reply.Entries) call(from, new RecordCall.ReadEntries(kind, Bucket.join(ids(from, kind))));
            keep(List.of(to), read.page().entries().toArray(Entry[]::new));
        }
    }
}
