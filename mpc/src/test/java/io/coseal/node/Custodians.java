package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.custodian.Custodian;
import io.coseal.custodian.SittingNotice;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.CustodianCommittee;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The cluster's four custodians, with a test as the service between them and the nodes. */
public final class Custodians {
    private static final Roster ROSTER = Lab.CLUSTER.roster();

    private final Lab lab;
    private final List<Custodian> people;

    Custodians(Lab lab, Path folder) {
        this.lab = lab;
        people = Lab.CLUSTER.custodians().stream()
                .map(keyring ->
                        new Custodian(folder.resolve(keyring.name()), keyring, Lab.CLUSTER.roster(), Clock.systemUTC()))
                .toList();
    }

    Custodian get(int index) {
        return people.get(index);
    }

    /** Any two of these sign. */
    public static KeySpec spec(int... holders) {
        return spec(KeySpec.Purpose.RAW, holders);
    }

    static KeySpec spec(KeySpec.Purpose purpose, int... holders) {
        List<PublicIdentity> identities = Arrays.stream(holders)
                .mapToObj(ROSTER.current().custodians()::get)
                .toList();
        return new KeySpec(
                Algorithm.ML_DSA_44,
                KeySpec.SigningMode.FAST,
                purpose,
                TrustModel.CUSTODIAN,
                1,
                Optional.of(new CustodianCommittee(identities, 2, 600)));
    }

    HeldKey newEpoch(Optional<HeldKey> base, Signed approval, long number, List<Integer> answering) {
        SittingNotice ready = deal(
                open(Sitting.of(ROSTER, base, new Sitting.NewEpoch(approval, number, Instant.now()), Instant.now())),
                answering);
        Signed record = ready.newShares().orElseThrow().record();
        List<Integer> nodes = ready.sitting().nodes().ids();
        assertThat(lab.commit(nodes, record)).isEmpty();
        Signed complete = answering.stream().map(i -> get(i).answer(ready)).reduce(record, Signed::merge);
        assertThat(lab.commit(nodes, complete)).hasSize(2);
        return new HeldKey(complete, ready.sitting().charter(), approval);
    }

    /** Gives the notice from which the custodians collect their new shares. */
    SittingNotice deal(SittingNotice notice, List<Integer> answering) {
        Collection<Reply.NewShares> dealt = close(
                        notice,
                        answering.stream().map(i -> get(i).answer(notice)).toList(),
                        Reply.NewShares.class,
                        Lab.Fault.NONE)
                .values();
        Signed record = dealt.stream()
                .map(Reply.NewShares::record)
                .reduce(Signed::merge)
                .orElseThrow();
        return new SittingNotice(
                notice.roster(),
                notice.sitting(),
                notice.inboxes(),
                Optional.of(new Reply.NewShares(record, dealt.iterator().next().handover())));
    }

    static Sitting signing(HeldKey held, String text) {
        byte[] message = text.getBytes(UTF_8);
        Signed request = Lab.CLUSTER
                .administrator()
                .sign(Statement.SignRequest.of(
                        ROSTER.cluster(), Lab.recordOf(held.key()).name(), message, SignOptions.USUAL, Instant.now()));
        return Sitting.of(
                ROSTER,
                Optional.of(held),
                new Sitting.Signature(request, Optional.empty(), Bytes.of(message)),
                Instant.now());
    }

    SittingNotice open(Sitting sitting) {
        List<Signed> inboxes = sitting.nodes().ids().stream()
                .map(node -> ((Reply.Attestation) lab.call(node, new Call.OpenSitting(sitting))).signed())
                .toList();
        return new SittingNotice(ROSTER.history(), sitting, inboxes, Optional.empty());
    }

    List<Signed> answers(SittingNotice notice, int... who) {
        return Arrays.stream(who).mapToObj(i -> get(i).answer(notice)).toList();
    }

    <T extends Reply> Map<Integer, T> close(
            SittingNotice notice, List<Signed> answers, Class<T> kind, Lab.Fault fault) {
        return lab.ask(
                notice.sitting().nodes().ids(),
                CallEnvelope.of(
                        new Call.CloseSitting(Bytes.random(16), notice.sitting().digest(), answers)),
                kind,
                fault);
    }
}
