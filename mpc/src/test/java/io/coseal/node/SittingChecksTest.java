package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.testing.Draft;
import io.coseal.mpc.testing.Founding;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.CustodianAnswer;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Incidents;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.KeyTestMessage;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the computing nodes and the custodians each refuse. */
class SittingChecksTest {
    private static final List<Integer> NODES = List.of(1, 2);
    private static final Founding CLUSTER = Lab.CLUSTER;
    private static final Roster ROSTER = CLUSTER.roster();
    private static final Act CREATE = new Act.CreateKey(Custodians.spec(0, 1, 2), NODES, Optional.empty());

    private static Lab lab;
    private static Custodians custodians;
    private static HeldKey key;

    @BeforeAll
    static void createKey(@TempDir Path folder) {
        lab = new Lab(folder);
        custodians = new Custodians(lab, folder);
        key = custodians.newEpoch(Optional.empty(), CLUSTER.approve("root", 0, CREATE), 1, List.of(0, 1, 2));
    }

    @AfterAll
    static void close() {
        lab.close();
    }

    @BeforeEach
    void endSittings() {
        NODES.forEach(lab::restartLater);
    }

    @Test
    void nodesAndCustodiansEachRefuseASittingThatIsNotInOrder() {
        Signed refresh = CLUSTER.approve("root", 1, new Act.Refresh());
        Sitting good = epoch(refresh, 2);
        Signed brief = CLUSTER.administrator()
                .sign(new Proposal(
                        ROSTER.cluster(),
                        Optional.of("root"),
                        1,
                        1,
                        Instant.now().plusSeconds(100),
                        new Act.Refresh()));
        Act ofAnother = new Act.Reshare(Custodians.spec(0, 1), NODES, false, Bytes.random(8), Optional.empty());
        Map<Sitting, String> wrong = new LinkedHashMap<>();
        wrong.put(epoch(CLUSTER.service().countersign(refresh), 2), "and has 0");
        wrong.put(creation(CLUSTER.service().countersign(CLUSTER.approve("new", 0, CREATE)), 1), "and has 0");
        wrong.put(epoch(CLUSTER.approve("other", 1, new Act.Refresh()), 2), "about another key");
        wrong.put(
                new Sitting(
                        good.cluster(),
                        good.nonce(),
                        good.expires(),
                        good.base(),
                        new Sitting.NewEpoch(brief, 2, Instant.now())),
                "outlasts its approval");
        wrong.put(
                new Sitting(Bytes.EMPTY, good.nonce(), good.expires(), good.base(), good.business()),
                "of this cluster");
        wrong.put(new Sitting(good.cluster(), good.nonce(), Instant.EPOCH, good.base(), good.business()), "expired");
        wrong.put(
                new Sitting(
                        good.cluster(), good.nonce(), Instant.now().plusSeconds(3600), good.base(), good.business()),
                "too far ahead");
        wrong.put(
                new Sitting(
                        good.cluster(),
                        good.nonce(),
                        good.expires(),
                        Optional.of(new HeldKey(key.key(), refresh, refresh)),
                        good.business()),
                "not of a key that the administrators approved");
        wrong.put(
                creation(CLUSTER.approve("new", 0, new Act.CreateKey(Lab.SPEC, List.of(1, 2, 3), Optional.empty())), 1),
                "not about a custodian key");
        Stream.of(
                        epoch(refresh, 1),
                        epoch(refresh, Long.MAX_VALUE),
                        epoch(CLUSTER.approve("root", 0, new Act.Refresh()), 2),
                        epoch(CLUSTER.approve("root", 1, ofAnother), 2),
                        epoch(CLUSTER.approve("root", 1, new Act.ScheduleRefresh(1)), 2),
                        creation(CLUSTER.approve("new", 0, CREATE), 2),
                        creation(CLUSTER.approve("new", 1, CREATE), 1))
                .forEach(sitting -> wrong.put(sitting, "does not allow this epoch"));

        wrong.forEach((sitting, why) -> {
            lab.assertRefuses(1, new Call.OpenSitting(sitting), why);
            assertThatThrownBy(() -> custodians
                            .get(0)
                            .answer(new SittingNotice(ROSTER.history(), sitting, List.of(), Optional.empty())))
                    .hasMessageContaining(why);
        });
    }

    @Test
    void aSittingHasABaseUnlessItCreatesAndAMessageOfLimitedSize() {
        Sitting.Task creating = new Sitting.NewEpoch(CLUSTER.approve("new", 0, CREATE), 1, Instant.now());

        assertThatThrownBy(() -> Sitting.of(ROSTER, Optional.of(key), creating, Instant.now()))
                .hasMessageContaining("unless it creates");
        assertThatThrownBy(() -> Custodians.signing(key, "x".repeat(Sitting.LARGEST_MESSAGE + 1)))
                .hasMessageContaining("512 KiB");
    }

    @Test
    void aNodeHoldsASittingAgainstWhatItKnows() {
        Signed refresh = CLUSTER.approve("root", 1, new Act.Refresh());
        Sitting opened = custodians.open(epoch(refresh, 2)).sitting();

        lab.assertRefuses(1, new Call.OpenSitting(opened), "has opened it already");
        lab.assertRefuses(3, new Call.OpenSitting(opened), "no part in the sitting");
        lab.assertRefuses(
                1, new Call.OpenSitting(creation(CLUSTER.approve("root", 0, CREATE), 1)), "holds another key root");
        lab.assertRefuses(
                1,
                new Call.OpenSitting(Sitting.of(
                        ROSTER, Optional.of(key), new Sitting.NewEpoch(refresh, 2, Instant.EPOCH), Instant.now())),
                "time is out of range");
        lab.assertRefuses(1, new Call.OpenSitting(Custodians.signing(rewritten(NODES, 1), "text")), "another record");
        lab.assertRefuses(
                3,
                new Call.OpenSitting(
                        Sitting.of(ROSTER, Optional.of(rewritten(List.of(3, 4), 1)), opened.business(), Instant.now())),
                "does not know the policy");
        lab.assertRefuses(
                1, new Call.CloseSitting(Bytes.random(16), Bytes.random(64), List.of()), "erased its one-time key");
    }

    @Test
    void aCustodianKeyTakesNoCallThatIsMeantForOtherKeys() {
        KeyRecord record = Lab.recordOf(key.key());

        lab.assertRefuses(
                1,
                new Call.OpenGroup(Bytes.random(16), "root", record.epoch().transcript(), NODES),
                "only in a sitting");
        lab.assertRefuses(1, Lab.reshare(key, new Act.Refresh(), NODES, 2), "new shares in a sitting");
        lab.assertRefuses(
                1,
                new Call.Administer(CLUSTER.approve("root", 1, new Act.ScheduleRefresh(9))),
                "cannot run on a schedule");
    }

    @ParameterizedTest
    @CsvSource({"false, 64", "true, 4"})
    void openSittingsAreLimitedInNumberAndInSize(boolean padded, int most) {
        Signed approval = CLUSTER.approve("new", 0, CREATE);
        Supplier<Sitting> next = () -> creation(padded ? WearTest.padded(approval) : approval, 1);
        List<Sitting> open = Stream.generate(next).limit(most).toList();
        open.forEach(sitting -> lab.call(1, new Call.OpenSitting(sitting)));

        lab.assertRefuses(1, new Call.OpenSitting(next.get()), "are open");

        lab.call(1, new Call.CancelSitting(open.get(0).digest()));
        assertThat(lab.call(1, new Call.OpenSitting(next.get()))).isInstanceOf(Reply.Attestation.class);
    }

    @Test
    void anAnswerIsFromACustodianOfTheKeyInTime() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "text"));
        Sitting sitting = notice.sitting();
        Signed answer = custodians.answers(notice, 0).get(0);
        Sitting over =
                new Sitting(sitting.cluster(), sitting.nonce(), Instant.EPOCH, sitting.base(), sitting.business());
        Signed late =
                custodians.get(0).identity().sign(new Statement.Answer(ROSTER.cluster(), over.digest(), Bytes.EMPTY));

        lab.assertRefuses(
                1,
                new Call.VetAnswer(
                        sitting.digest(), custodians.get(3).identity().countersign(answer)),
                "not from a custodian of key root");
        assertThatThrownBy(() -> CustodianAnswer.verified(late, over, ROSTER, Instant.now()))
                .hasMessageContaining("is late");
    }

    @Test
    void custodiansWhoNameDifferentPublicKeysAreRefused() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "text"));
        KeyShare other = new KeyShare(
                WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]).publicKey(),
                new int[SharedKey.length(ParameterSet.ML_DSA_44)]);

        custodians.close(
                notice,
                List.of(custodians.answers(notice, 0).get(0), lending(notice, 1, other, Optional.empty())),
                Reply.Result.class,
                Lab.Fault.NONE);

        assertThat(lab.failureOf(1)).hasMessageContaining("different public keys");
    }

    @Test
    void aWrongShareEndsTheSittingAndQuarantinesCustodianKeysAlone() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "text"));
        KeyShare wrong = new KeyShare(
                lab.storeOf(1).requireCommitted("root").publicKey(), new int[SharedKey.length(ParameterSet.ML_DSA_44)]);
        List<Signed> answers =
                List.of(custodians.answers(notice, 0).get(0), lending(notice, 1, wrong, Optional.empty()));

        assertThat(custodians.close(notice, answers, Reply.Result.class, Lab.Fault.NONE))
                .isEmpty();

        assertThat(lab.failureOf(1)).hasMessageContaining("has cheated");
        lab.assertRefuses(1, new Call.VetAnswer(notice.sitting().digest(), answers.get(0)), "erased its one-time key");
        lab.assertRefuses(1, new Call.OpenSitting(Custodians.signing(key, "more")), "quarantined");
        assertThat(lab.health(1).incidents().orElseThrow().quarantines())
                .containsExactly(new Incidents.QuarantinedSet(NODES, TrustModel.CUSTODIAN));
    }

    @Test
    void custodiansCannotSwapTheKeyInARefresh() {
        SittingNotice notice = custodians.open(epoch(CLUSTER.approve("root", 1, new Act.Refresh()), 2));
        List<KeyShare> other = KeyCreation.deal(
                WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32]),
                new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.MAJORITY), 1));
        Optional<Bytes> inbox = Optional.of(new KemEnvelope.Opener(new byte[64]).publicKey());

        custodians.close(
                notice,
                IntStream.range(0, 3)
                        .mapToObj(i -> lending(notice, i, other.get(i), inbox))
                        .toList(),
                Reply.NewShares.class,
                Lab.Fault.NONE);

        assertThat(lab.failureOf(1)).hasMessageContaining("shares of another key");
    }

    @Test
    void aSittingEndsWithItsEpochAndItsPolicy() {
        Policy policy = Policy.standard(Draft.ISSUER, PermittedNames.ANY);
        Act create = new Act.CreateKey(Custodians.spec(KeySpec.Purpose.CA, 0, 1), NODES, Optional.of(policy));
        HeldKey ca = custodians.newEpoch(Optional.empty(), CLUSTER.approve("ca", 0, create), 1, List.of(0, 1));
        for (Runnable change : List.<Runnable>of(
                () -> lab.call(1, new Call.Administer(CLUSTER.approve("ca", 1, new Act.SetPolicy(policy)))),
                () -> custodians.newEpoch(
                        Optional.of(ca), CLUSTER.approve("ca", 1, new Act.Refresh()), 2, List.of(0, 1)))) {
            SittingNotice notice = custodians.open(Custodians.signing(ca, new String(KeyTestMessage.fresh(), UTF_8)));
            List<Signed> answers = custodians.answers(notice, 0, 1);

            change.run();

            lab.assertRefuses(
                    1,
                    new Call.CloseSitting(Bytes.random(16), notice.sitting().digest(), answers),
                    "has changed since");
        }
    }

    @Test
    void aCustodianCollectsOnlyAGoodShareOfASittingThatTheyAnswered(@TempDir Path elsewhere) {
        SittingNotice ready = custodians.deal(
                custodians.open(creation(
                        CLUSTER.approve("new", 0, new Act.CreateKey(Custodians.spec(0, 1), NODES, Optional.empty())),
                        1)),
                List.of(0, 1));
        ShareHandover dealt = ready.newShares().orElseThrow().handover();
        ShareHandover wrong = new ShareHandover(dealt.fullPublicKey(), dealt.parts(), Bytes.random(32), dealt.checks());
        Function<Signed, SittingNotice> with = record -> new SittingNotice(
                ready.roster(), ready.sitting(), ready.inboxes(), Optional.of(new Reply.NewShares(record, wrong)));

        assertThatThrownBy(() -> custodians.get(2).answer(ready)).hasMessageContaining("none is for cy");
        assertThatThrownBy(() -> new Custodians(lab, elsewhere).get(0).answer(ready))
                .hasMessageContaining("did not answer this sitting on this machine");
        assertThatThrownBy(() -> custodians
                        .get(0)
                        .answer(with.apply(ready.newShares().orElseThrow().record())))
                .hasMessageContaining("not those of this sitting");
        assertThatThrownBy(() -> custodians
                        .get(0)
                        .answer(with.apply(byNodes(ready.sitting().record(0, wrong)))))
                .hasMessageContaining("fails its check");
    }

    /** The custodians signed for this record, but under a charter that has been replaced. */
    @Test
    void anEarlierCharterDoesNotMoveAKeyAway() {
        HeldKey onOthers = rewritten(List.of(3, 4), 9);

        lab.commit(NODES, onOthers.key(), Optional.of(onOthers.charter()));

        assertThat(lab.held(1, "root")).isPresent();
    }

    private static Sitting epoch(Signed approval, long number) {
        return Sitting.of(
                ROSTER, Optional.of(key), new Sitting.NewEpoch(approval, number, Instant.now()), Instant.now());
    }

    private static Sitting creation(Signed approval, long number) {
        return Sitting.of(
                ROSTER, Optional.empty(), new Sitting.NewEpoch(approval, number, Instant.now()), Instant.now());
    }

    private static Signed lending(SittingNotice notice, int custodian, KeyShare share, Optional<Bytes> inbox) {
        Sitting sitting = notice.sitting();
        List<Bytes> keys = notice.inboxes().stream()
                .map(signed -> signed.unverified(Statement.Inbox.class).publicKey())
                .toList();
        Identity author = custodians.get(custodian).identity();
        CustodianAnswer answer = new CustodianAnswer(
                author.publicPart(),
                Optional.of(SplitShare.of(share, custodian + 1, sitting.digest(), sitting.nodes(), keys)),
                inbox);
        return author.sign(new Statement.Answer(ROSTER.cluster(), sitting.digest(), Bytes.of(Json.bytes(answer))));
    }

    /** Another record of the key, with every signature that it needs. */
    private static HeldKey rewritten(List<Integer> nodes, long number) {
        KeyRecord real = Lab.recordOf(key.key());
        Signed charter = CLUSTER.approve("root", 0, new Act.CreateKey(real.spec(), nodes, Optional.empty()));
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(
                number, 1, Instant.EPOCH, charter.digest(), real.epoch().transcript(), List.of());
        Signed record = byNodes(new KeyRecord(
                real.cluster(), 0, "root", real.spec(), nodes, charter.digest(), epoch, false, real.publicKey()));
        return new HeldKey(
                IntStream.range(0, 3)
                        .mapToObj(i -> custodians.get(i).identity().countersign(record))
                        .reduce(record, Signed::merge),
                charter,
                charter);
    }

    private static Signed byNodes(KeyRecord record) {
        return record.nodes().stream()
                .map(id -> CLUSTER.localIdentity(id).sign(record))
                .reduce(Signed::merge)
                .orElseThrow();
    }
}
