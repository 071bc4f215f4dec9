package io.coseal.node.sitting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.testing.Founding;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ann, Bob and Cy hold a key, any two of them sign, and it is to move to Ann and Dee. */
class CustodianAnswerTest {
    private static final Founding CLUSTER = Founding.of(2);
    private static final Roster ROSTER = CLUSTER.roster();
    private static final List<Integer> NODES = List.of(1, 2);
    private static final Identity ANN = CLUSTER.custodians().get(0).newest();
    private static final Identity BOB = CLUSTER.custodians().get(1).newest();
    private static final Identity CY = CLUSTER.custodians().get(2).newest();
    private static final Identity DEE = CLUSTER.custodians().get(3).newest();
    private static final Optional<SplitShare> HALVES = Optional.of(new SplitShare(Bytes.EMPTY, List.of()));
    private static final Optional<Bytes> INBOX = Optional.of(Bytes.random(1568));
    private static final Sitting MOVE = move(ANN, DEE);

    private static final CustodianAnswer ANNS = new CustodianAnswer(ANN.publicPart(), HALVES, INBOX);
    private static final CustodianAnswer BOBS = new CustodianAnswer(BOB.publicPart(), HALVES, Optional.empty());
    private static final CustodianAnswer DEES = new CustodianAnswer(DEE.publicPart(), Optional.empty(), INBOX);

    @Test
    void anAnswerHoldsJustWhatTheSittingAsksOfItsOwnAuthor() {
        Map.of(ANN, ANNS, BOB, BOBS, DEE, DEES)
                .forEach((author, answer) -> assertThat(
                                CustodianAnswer.verified(signed(author, answer, MOVE), MOVE, ROSTER, Instant.now()))
                        .isEqualTo(answer));

        assertThat(List.of(
                        signed(CY, BOBS, MOVE),
                        signed(DEE, new CustodianAnswer(DEE.publicPart(), HALVES, INBOX), MOVE),
                        signed(BOB, new CustodianAnswer(BOB.publicPart(), Optional.empty(), Optional.empty()), MOVE),
                        signed(BOB, new CustodianAnswer(BOB.publicPart(), HALVES, INBOX), MOVE),
                        signed(ANN, new CustodianAnswer(ANN.publicPart(), HALVES, Optional.of(Bytes.random(8))), MOVE)))
                .allSatisfy(
                        wrong -> assertThatThrownBy(() -> CustodianAnswer.verified(wrong, MOVE, ROSTER, Instant.now()))
                                .hasMessageContaining("does not hold what the sitting asks for"));
    }

    @Test
    void anAnswerIsSignedForThisSittingByACustodianWhoIsInTheRoster() {
        Identity removed = Identity.generate("eve");
        Sitting toRemoved = move(ANN, removed);
        Signed byRemoved =
                signed(removed, new CustodianAnswer(removed.publicPart(), Optional.empty(), INBOX), toRemoved);

        assertThatThrownBy(() -> CustodianAnswer.verified(byRemoved, toRemoved, ROSTER, Instant.now()))
                .hasMessageContaining("not from a custodian");
        assertThatThrownBy(() -> CustodianAnswer.verified(
                        signed(Identity.generate("ann"), ANNS, MOVE), MOVE, ROSTER, Instant.now()))
                .hasMessageContaining("altered");
        assertThatThrownBy(() -> CustodianAnswer.verified(signed(ANN, ANNS, toRemoved), MOVE, ROSTER, Instant.now()))
                .hasMessageContaining("another sitting");
    }

    @Test
    void enoughMustLendAndEveryNewHolderMustAnswer() {
        assertThat(CustodianAnswer.areEnough(List.of(ANNS, BOBS, DEES), MOVE)).isTrue();
        assertThat(CustodianAnswer.areEnough(List.of(ANNS, DEES), MOVE)).isFalse();
        assertThat(CustodianAnswer.areEnough(List.of(ANNS, BOBS), MOVE)).isFalse();
    }

    private static Signed signed(Identity author, CustodianAnswer answer, Sitting sitting) {
        return author.sign(new Statement.Answer(ROSTER.cluster(), sitting.digest(), Bytes.of(Json.bytes(answer))));
    }

    private static Sitting move(Identity... holders) {
        KeySpec spec = heldBy(ANN, BOB, CY);
        Signed charter = CLUSTER.approve("root", 0, new Act.CreateKey(spec, NODES, Optional.empty()));
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of());
        KeyRecord key =
                new KeyRecord(ROSTER.cluster(), 0, "root", spec, NODES, charter.digest(), epoch, false, Bytes.EMPTY);
        Signed approval = CLUSTER.approve("root", 1, Act.Reshare.of(key, NODES, heldBy(holders)));
        return Sitting.of(
                ROSTER,
                Optional.of(new HeldKey(ANN.sign(key), charter, charter)),
                new Sitting.NewEpoch(approval, 2, Instant.now()),
                Instant.now());
    }

    private static KeySpec heldBy(Identity... custodians) {
        CustodianCommittee custody = new CustodianCommittee(
                Stream.of(custodians).map(Identity::publicPart).toList(), 2, 600);
        return new KeySpec(
                Algorithm.ML_DSA_44,
                KeySpec.SigningMode.FAST,
                KeySpec.Purpose.RAW,
                TrustModel.CUSTODIAN,
                1,
                Optional.of(custody));
    }
}
