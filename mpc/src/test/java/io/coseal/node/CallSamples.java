package io.coseal.node;

import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.RecordCall;
import io.coseal.node.record.Bucket;
import io.coseal.node.record.Entry;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.InstallationTimestamp;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.RevocationReason;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;

/** Good calls of every kind, each made along with the state that it needs at the nodes. */
final class CallSamples {
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Roster ROSTER = CLUSTER.roster();
    private static final List<Integer> ONE = List.of(1);
    private static final List<Integer> TWO = List.of(1, 2);
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final KeySpec CA = Lab.spec(KeySpec.Purpose.CA, TrustModel.MAJORITY, 1);
    private static final Policy POLICY = Policy.standard(Draft.ISSUER, PermittedNames.ANY);

    /** @param run the id of the run that the call starts, if it starts one */
    record Sample(List<Integer> nodes, CallEnvelope envelope, Optional<Bytes> run) {}

    private final Lab lab;
    private final Custodians custodians;
    private final HeldKey root;
    private final BuiltInCa builtIn;
    private int keys;

    CallSamples(Lab lab, Path folder) {
        this.lab = lab;
        custodians = new Custodians(lab, folder);
        builtIn = new BuiltInCa(lab, "ca", POLICY).recorded();
        root = custodians.newEpoch(
                Optional.empty(),
                CLUSTER.approve("root", 0, new Act.CreateKey(Custodians.spec(0, 1), TWO, Optional.empty())),
                1,
                List.of(0, 1));
    }

    List<Supplier<Sample>> all() {
        return Stream.of(queries(), acts(), epochs(), signing(), sittings(), record())
                .flatMap(List::stream)
                .toList();
    }

    /** One SEQUENCE, filled with millions of empty or nested values. */
    List<Supplier<Sample>> withLargestMessages() {
        return Stream.of("8000", "3080", "3000")
                .<Supplier<Sample>>map(pair -> () -> {
                    int length = Statement.SignRequest.LARGEST_MESSAGE - 6;
                    byte[] message = HexFormat.of().parseHex("3083%06x".formatted(length) + pair.repeat(length / 2));
                    return new Sample(ONE, sign(message, Optional.empty()).envelope(), Optional.empty());
                })
                .toList();
    }

    private List<Supplier<Sample>> queries() {
        Bytes nonce = Bytes.random(16);
        return Stream.of(
                        new Call.Status(),
                        new Call.ListKeys(),
                        new Call.ListSchedules(),
                        new Call.AttestLog(nonce),
                        new Call.ReadLog(0),
                        new Call.AttestTerms("ca", nonce),
                        new Call.AttestInstallation("ca", nonce))
                .<Supplier<Sample>>map(call -> () -> to(ONE, call))
                .toList();
    }

    private List<Supplier<Sample>> acts() {
        return List.of(
                () -> to(THREE, new Call.Administer(CLUSTER.approve(newKey(CA).name(), 1, new Act.SetPolicy(POLICY)))),
                () -> to(ONE, new Call.Administer(CLUSTER.approve("ca", 1, new Act.ScheduleRefresh(3600)))),
                () -> to(ONE, new Call.Administer(CLUSTER.approve(new Act.ClearQuarantine()))),
                () -> to(
                        ONE,
                        new Call.Install(InstallationTimestamp.sign(
                                CLUSTER.administrator(),
                                new Statement.Installation(ROSTER.cluster(), "ca", List.of(Bytes.random(99))),
                                Instant.now()))),
                // Node 6 holds no key, so it does not matter which roster it is left with.
                () -> to(List.of(6), new Call.SyncRoster(CLUSTER.history().then(CLUSTER.renewal(1)))),
                this::missedPolicy);
    }

    private List<Supplier<Sample>> epochs() {
        return List.of(
                () -> starting(
                        THREE,
                        run -> new Call.CreateKey(
                                run,
                                CLUSTER.approve(newName(), 0, new Act.CreateKey(CA, THREE, Optional.of(POLICY))),
                                Optional.empty())),
                () -> to(ONE, new Call.OpenInbox(KeyCreationTest.importing(newName(), "admin"))),
                () -> {
                    Signed approval = KeyCreationTest.importing(newName(), "admin");
                    return starting(
                            THREE,
                            run -> new Call.CreateKey(
                                    run,
                                    approval,
                                    Optional.of(KeyCreationTest.delivery(lab, approval, KeyCreationTest.KEY))));
                },
                () -> to(
                        ONE,
                        new Call.CommitKey(
                                Lab.merge(lab.attest(THREE, Lab.creation(newName(), THREE), Lab.Fault.NONE)),
                                Optional.of(root.charter()))),
                () -> {
                    KeyRecord key = newKey(Lab.SPEC);
                    Signed move = CLUSTER.approve(key.name(), 1, Act.Reshare.of(key, List.of(2, 3, 4), Lab.SPEC));
                    return starting(
                            List.of(1, 2, 3, 4),
                            run -> new Call.Reshare(
                                    run, lab.held(1, key.name()).orElseThrow(), move, THREE, 2, Instant.now()));
                });
    }

    private List<Supplier<Sample>> signing() {
        byte[] subordinate = new Draft(CA.algorithm())
                .with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        return List.of(
                () -> starting(
                        THREE, run -> new Call.OpenGroup(run, "ca", ca().epoch().transcript(), THREE)),
                () -> sign(new Draft(CA.algorithm()).encode(), Optional.empty()),
                () -> sign(
                        subordinate,
                        Optional.of(
                                CLUSTER.approve("ca", 1, new Act.SignForCa(Bytes.of(subordinate), Optional.empty())))),
                () -> {
                    Sample one = sign(new Draft(CA.algorithm()).encode(), Optional.empty());
                    Call.Sign call = (Call.Sign) one.envelope().call();
                    Call.SignAll.Item item = new Call.SignAll.Item(
                            call.request(),
                            Optional.empty(),
                            Bytes.of(one.envelope().message()));
                    return to(THREE, new Call.SignAll(call.run(), List.of(item, item)));
                },
                () -> to(THREE, new Call.CloseGroup(lab.openGroup(ca(), THREE, Lab.Fault.NONE))));
    }

    private List<Supplier<Sample>> sittings() {
        Supplier<SittingNotice> open = () -> custodians.open(Custodians.signing(root, "text"));
        return List.of(
                () -> to(ONE, new Call.OpenSitting(Custodians.signing(root, "text"))),
                () -> to(
                        ONE,
                        new Call.OpenSitting(Sitting.of(
                                ROSTER,
                                Optional.of(root),
                                new Sitting.NewEpoch(CLUSTER.approve("root", 1, new Act.Refresh()), 2, Instant.now()),
                                Instant.now()))),
                () -> to(ONE, new Call.CancelSitting(open.get().sitting().digest())),
                () -> {
                    SittingNotice notice = open.get();
                    return to(
                            ONE,
                            new Call.VetAnswer(
                                    notice.sitting().digest(),
                                    custodians.answers(notice, 0).get(0)));
                },
                () -> {
                    SittingNotice notice = open.get();
                    return starting(
                            TWO,
                            run -> new Call.CloseSitting(
                                    run, notice.sitting().digest(), custodians.answers(notice, 0, 1)));
                });
    }

    private List<Supplier<Sample>> record() {
        builtIn.restart();
        byte[] leaf = BuiltInCa.draft().encode();
        byte[] crl = BuiltInCa.crl(++keys);
        Entry issued = new Entry.Issued("ca", Bytes.of(leaf), builtIn.sign(leaf), BuiltInCa.BY_NO_ONE);
        Entry begun =
                new Entry.Begun("ca", Bytes.of(leaf), builtIn.request(CLUSTER.service(), leaf), BuiltInCa.BY_NO_ONE);
        RecordCall keepCrl = new RecordCall.KeepCrl("ca", builtIn.sign(crl));
        Act grant = new Act.AddCredential(BuiltInCa.credential(Identity.generate("team"), "ca", PermittedNames.ANY));
        return Stream.<Supplier<RecordCall>>of(
                        () -> new RecordCall.KeepEntries(
                                List.of(issued, begun, BuiltInCa.state(builtIn.fact(builtIn.charter(), 2)))),
                        () -> keepCrl,
                        () -> new RecordCall.ListIds(Bucket.ALL.get(0)),
                        () -> new RecordCall.ReadEntries(Entry.Kind.CERTIFICATE, issued.id()),
                        () -> new RecordCall.Revoke(
                                builtIn.revocation(BuiltInCa.now(leaf, RevocationReason.SUPERSEDED), "admin"),
                                Optional.empty()),
                        () -> new RecordCall.Decide(BuiltInCa.decision(grant)))
                .<Supplier<Sample>>map(call -> () ->
                        new Sample(List.of(5), new CallEnvelope(new Call.OnRecord(call.get()), crl), Optional.empty()))
                .toList();
    }

    private Sample missedPolicy() {
        String key = newKey(CA).name();
        Signed approval = CLUSTER.approve(key, 1, new Act.SetPolicy(POLICY));
        Statement word =
                new Statement.Terms(ROSTER.cluster(), "", key, Bytes.EMPTY, approval.digest(), false, Bytes.EMPTY);
        return to(
                ONE,
                new Call.CatchUpPolicy(
                        approval,
                        CLUSTER.localIdentity(2)
                                .sign(word)
                                .merge(CLUSTER.localIdentity(3).sign(word))));
    }

    private Sample sign(byte[] message, Optional<Signed> approval) {
        Signed request = CLUSTER.administrator()
                .sign(Statement.SignRequest.of(ROSTER.cluster(), "ca", message, SignOptions.USUAL, Instant.now()));
        return new Sample(
                THREE,
                new CallEnvelope(new Call.Sign(lab.openGroup(ca(), THREE, Lab.Fault.NONE), request, approval), message),
                Optional.empty());
    }

    private KeyRecord ca() {
        return Lab.recordOf(lab.held(1, "ca").orElseThrow().key());
    }

    private KeyRecord newKey(KeySpec spec) {
        return Lab.recordOf(lab.create(newName(), spec, THREE, Optional.empty()).key());
    }

    private String newName() {
        return "key-" + keys++;
    }

    private static Sample to(List<Integer> nodes, Call call) {
        return new Sample(nodes, CallEnvelope.of(call), Optional.empty());
    }

    private static Sample starting(List<Integer> nodes, Function<Bytes, Call> call) {
        Bytes run = Bytes.random(Call.RUN_ID_BYTES);
        return new Sample(nodes, CallEnvelope.of(call.apply(run)), Optional.of(run));
    }
}
