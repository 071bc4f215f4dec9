package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.Field;
import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.custodian.SittingNotice;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.ForwardingEngine;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Uniformity;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes and custodians, with the test as a service that cannot be trusted. */
class SittingHandlerTest {
    private static final List<Integer> NODES = List.of(1, 2);
    private static final Roster ROSTER = Lab.CLUSTER.roster();

    private static Lab lab;
    private static Custodians custodians;
    private static HeldKey key;

    @BeforeAll
    static void createKey(@TempDir Path folder) {
        lab = new Lab(folder);
        custodians = new Custodians(lab, folder);
        Signed approval =
                Lab.CLUSTER.approve("root", 0, new Act.CreateKey(Custodians.spec(0, 1, 2), NODES, Optional.empty()));
        key = custodians.newEpoch(Optional.empty(), approval, 1, List.of(0, 1, 2));
    }

    @AfterAll
    static void close() {
        lab.close();
    }

    @Test
    void anyTwoOfThreeSignOnceAndTheNodesThenErase() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "first"));
        List<Signed> answers = custodians.answers(notice, 0, 2);
        Map<Integer, Reply.Result> results = custodians.close(notice, answers, Reply.Result.class, Lab.Fault.NONE);
        assertThat(results)
                .hasSize(2)
                .allSatisfy((node, result) ->
                        assertThat(verifies("first", result.bytes())).isTrue());
        assertThat(custodians.close(notice, answers, Reply.Result.class, Lab.Fault.NONE))
                .isEqualTo(results);
        assertThatThrownBy(() -> vet(notice, custodians.answers(notice, 1).get(0)))
                .hasMessageContaining("answer of bob is late");
    }

    @Test
    void aRunThatBreaksOffIsRetriedWithTheSameAnswers() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "retried"));
        List<Signed> answers = custodians.answers(notice, 0, 1);
        Lab.Fault crash = (from, index, message) -> {
            if (message.topic() == Opening.COMMITMENT) {
                throw new PeerLostException("the link is lost");
            }
            return List.of(message);
        };
        assertThat(custodians.close(notice, answers, Reply.Result.class, crash)).isEmpty();
        assertThat(verifies(
                        "retried",
                        custodians
                                .close(notice, answers, Reply.Result.class, Lab.Fault.NONE)
                                .get(1)
                                .bytes()))
                .isTrue();
    }

    @Test
    void anAnswerForOneMessageIsRefusedForAnother() {
        SittingNotice wanted = custodians.open(Custodians.signing(key, "wanted"));
        SittingNotice forged = custodians.open(Custodians.signing(key, "forged"));
        Signed answer = custodians.answers(wanted, 0).get(0);
        assertThatThrownBy(() -> vet(forged, answer)).hasMessage("the answer of ann is for another sitting.");

        // Nor does it help to have another custodian's identity, or her own, put the same halves under the other
        // digest.
        Statement.Answer moved = new Statement.Answer(
                ROSTER.cluster(),
                forged.sitting().digest(),
                answer.unverified(Statement.Answer.class).contents());
        assertThatThrownBy(() -> vet(forged, custodians.get(0).identity().sign(moved)))
                .hasMessageContaining("answer of ann has been altered");
        assertThatThrownBy(() -> vet(forged, new Signed(Bytes.of(Json.bytes(moved)), answer.endorsements())))
                .hasMessageContaining("answer of ann has been altered");
        assertThatThrownBy(() -> vet(forged, custodians.get(1).identity().sign(moved)))
                .hasMessageContaining("answer of bob does not hold");
    }

    @Test
    void oneAnswerIsNotEnoughEvenTwice() {
        SittingNotice notice = custodians.open(Custodians.signing(key, "short"));
        for (List<Signed> answers : List.of(custodians.answers(notice, 1), custodians.answers(notice, 1, 1))) {
            assertThatThrownBy(() -> lab.call(
                            1,
                            new Call.CloseSitting(
                                    Bytes.random(16), notice.sitting().digest(), answers)))
                    .hasMessageContaining(answers.size() == 1 ? "too few" : "answer of bob is repeated");
        }
    }

    @Test
    void aCustodianEncryptsOnlyToKeysThatBothNodesSignedForThisSitting() {
        SittingNotice first = custodians.open(Custodians.signing(key, "one"));
        SittingNotice second = custodians.open(Custodians.signing(key, "two"));
        Signed own = Lab.CLUSTER
                .localIdentity(1)
                .sign(new Statement.Inbox(ROSTER.cluster(), first.sitting().digest(), Bytes.EMPTY));
        for (Signed substitute : List.of(second.inboxes().get(1), own)) {
            SittingNotice swapped = new SittingNotice(
                    ROSTER.history(), first.sitting(), List.of(first.inboxes().get(0), substitute), Optional.empty());
            assertThatThrownBy(() -> custodians.get(0).answer(swapped)).hasMessageContaining("node 2 has not signed");
        }
    }

    /** All that a node gets of a share is its half. That is uniform, fresh each time, and the same for a share of zeros. */
    @Test
    void neitherNodesViewDeterminesAShare() {
        ParameterSet params = ParameterSet.ML_DSA_44;
        FullPublicKey publicKey = WholeKey.fromSeed(params, new byte[32]).publicKey();
        NodeSet nodes = new NodeSet(NODES);
        List<KemEnvelope.Opener> inboxes = Stream.generate(() -> new KemEnvelope.Opener(Prg.freshBytes(64)))
                .limit(2)
                .toList();
        List<Bytes> keys = inboxes.stream().map(KemEnvelope.Opener::publicKey).toList();
        KeyShare zeros = new KeyShare(publicKey, new int[SharedKey.length(params)]);
        List<SplitShare> splits = Stream.generate(() -> SplitShare.of(zeros, 1, Bytes.EMPTY, nodes, keys))
                .limit(2)
                .toList();
        BiFunction<Integer, Integer, int[]> view = (split, node) -> splits.get(split)
                .open(inboxes.get(node - 1), 1, Bytes.EMPTY, nodes, node, params)
                .orElseThrow();

        for (int node : nodes) {
            assertThat(Uniformity.holds(view.apply(0, node), 0, Field.Q - 1, 16))
                    .isTrue();
            assertThat(Uniformity.holds(
                            Residues.plus(view.apply(0, node), Field.Q - 1, view.apply(1, node)), 0, Field.Q - 1, 16))
                    .isTrue();
            assertThat(splits.get(0).open(inboxes.get(node - 1), 1, Bytes.EMPTY, nodes, 3 - node, params))
                    .isEmpty();
        }
        assertThat(Shamir.interpolate(nodes, List.of(view.apply(0, 1), view.apply(0, 2)), 0))
                .containsOnly(0);
    }

    @Test
    void aCustodianRefusesAShareThatANodeDealtWrongly() {
        Committee nodes = Simulation.allOf(new NodeSet(NODES));
        KemEnvelope.Opener inbox = new KemEnvelope.Opener(new byte[64]);
        Function<Integer, Optional<KeyShare>> collected = cheater -> Simulation.honest(nodes.members(), links -> {
                    Engine engine = new ForwardingEngine(
                            nodes.group(links, Simulation.TASK).only(links)) {
                        @Override
                        public int[] unload(Shares shares) {
                            int[] part = super.unload(shares);
                            part[5] = Field.add(part[5], links.self() == cheater ? 1 : 0);
                            return part;
                        }
                    };
                    SharedKey shared = new SharedKey(
                            WholeKey.fromSeed(ParameterSet.ML_DSA_44, new byte[32])
                                    .publicKey(),
                            engine.randomShares(SharedKey.length(ParameterSet.ML_DSA_44)));
                    return ShareHandover.deal(
                            engine,
                            new MessageRounds(links, nodes.members()),
                            shared,
                            2,
                            List.of(inbox.publicKey(), inbox.publicKey()),
                            Bytes.EMPTY);
                })
                .get(0)
                .collect(inbox, 2, Bytes.EMPTY, nodes.members(), ParameterSet.ML_DSA_44);
        assertThat(collected.apply(0)).isPresent();
        assertThat(collected.apply(2)).isEmpty();
    }

    @Test
    void aCustodianIsReplacedOnOtherNodesAndErasesOnlyOnACompleteRecord() {
        HeldKey first = custodians.newEpoch(
                Optional.empty(),
                Lab.CLUSTER.approve("moved", 0, new Act.CreateKey(Custodians.spec(0, 1, 2), NODES, Optional.empty())),
                1,
                List.of(0, 1, 2));
        KeyRecord before = Lab.recordOf(first.key());
        Signed approval =
                Lab.CLUSTER.approve("moved", 1, Act.Reshare.of(before, List.of(2, 3), Custodians.spec(0, 1, 3)));
        HeldKey next = custodians.newEpoch(Optional.of(first), approval, 2, List.of(0, 1, 3));

        Signed incomplete =
                new Signed(next.key().statement(), next.key().endorsements().subList(0, 4));
        assertThatThrownBy(() -> custodians.get(2).retireBefore(incomplete, approval))
                .hasMessageContaining("all of its custodians");
        assertThat(custodians.get(2).held()).contains(before);
        lab.commit(List.of(1), next.key());
        assertThat(lab.held(1, "moved")).isPresent();
        lab.commit(List.of(1), next.key(), Optional.of(approval));
        assertThat(lab.held(1, "moved")).isEmpty();
        custodians.get(2).retireBefore(next.key(), approval);
        assertThat(custodians.get(2).held()).doesNotContain(before);

        SittingNotice notice = custodians.open(Custodians.signing(next, "after"));
        assertThatThrownBy(() -> custodians.answers(notice, 2)).hasMessageContaining("cy holds no share");
        Bytes signature = custodians
                .close(notice, custodians.answers(notice, 3, 1), Reply.Result.class, Lab.Fault.NONE)
                .get(3)
                .bytes();
        assertThat(Algorithm.ML_DSA_44.verifies(before.publicKey(), "after".getBytes(UTF_8), signature))
                .isTrue();
    }

    @Test
    void theServiceAndTwoOtherNodesCannotMakeANodeForgetTheKey() {
        KeyRecord real = Lab.recordOf(key.key());
        List<Keyring> strangers = List.of(Keyring.generate("x"), Keyring.generate("y"));
        CustodianCommittee theirs = new CustodianCommittee(
                strangers.stream().map(each -> each.newest().publicPart()).toList(), 2, 600);
        KeySpec spec = new KeySpec(
                real.spec().algorithm(),
                real.spec().mode(),
                real.spec().purpose(),
                TrustModel.CUSTODIAN,
                1,
                Optional.of(theirs));
        KeyRecord invented = new KeyRecord(
                real.cluster(),
                0,
                real.name(),
                spec,
                List.of(5, 6),
                real.charter(),
                new KeyRecord.Epoch(9, 9, Instant.now(), Bytes.EMPTY, Bytes.EMPTY, List.of()),
                false,
                real.publicKey());
        Signed record = Stream.concat(strangers.stream(), Lab.CLUSTER.nodes().subList(4, 6).stream())
                .map(keyring -> keyring.newest().sign(invented))
                .reduce(Signed::merge)
                .orElseThrow();

        lab.commit(NODES, record);
        lab.commit(NODES, record, Optional.of(key.charter()));

        assertThat(lab.held(1, "root")).isPresent();
    }

    private static void vet(SittingNotice notice, Signed answer) {
        lab.call(1, new Call.VetAnswer(notice.sitting().digest(), answer));
    }

    private static boolean verifies(String text, Bytes signature) {
        return Algorithm.ML_DSA_44.verifies(Lab.recordOf(key.key()).publicKey(), text.getBytes(UTF_8), signature);
    }
}
