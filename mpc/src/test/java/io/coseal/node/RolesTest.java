package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a faulty combiner or provider can do, and to which keys. */
class RolesTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final KeySpec COMBINED = Lab.spec(KeySpec.Purpose.RAW, TrustModel.COMBINER, 2);

    private record Ruling(boolean cheating, List<Integer> culprits, String reason) {}

    private Lab lab;
    private KeyRecord majority;
    private HeldKey combined;

    @BeforeEach
    void createKeys(@TempDir Path folder) {
        lab = new Lab(folder);
        majority = Lab.recordOf(
                lab.create("majority", Lab.SPEC, THREE, Optional.empty()).key());
        combined = lab.create("combined", COMBINED, THREE, Optional.empty());
    }

    @AfterEach
    void close() {
        lab.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRulingBarsNodesFromCombinerKeysAlone(boolean namesOne) {
        rule(new Ruling(true, namesOne ? List.of(2) : List.of(), "node 2 cheated"));
        THREE.forEach(lab::restart);

        assertThat(lab.signs(majority, THREE)).isTrue();
        lab.openGroup(Lab.recordOf(combined.key()), THREE, Lab.Fault.NONE);
        assertThat(lab.failureOf(1)).hasMessageContaining("clear-quarantine");
    }

    @ParameterizedTest
    @ValueSource(ints = {3000, 5_000_000})
    void aRulingLeavesLittleOnDisk(int length) {
        int before = lab.contentsOf(1).length();

        rule(new Ruling(true, List.of(2), "x".repeat(length)));

        assertThat(lab.contentsOf(1).length() - before).isBetween(100, 2000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "{\"cheating\":true,\"culprits\":[0],\"reason\":\"\"}"})
    void aMalformedRulingCountsAgainstTheCombiner(String json) {
        lab.network().spoilCombiner((index, to, message) -> new Message(Step.RULING, json.getBytes(UTF_8)));

        lab.openGroup(Lab.recordOf(combined.key()), THREE, Lab.Fault.NONE);

        assertThat(lab.failureOf(1)).hasMessage("the combiner sent a malformed ruling");
    }

    @ParameterizedTest
    @CsvSource({"DEAL, does not match its digest", "ECHO, received different announcements", "SEEDS, malformed message"
    })
    void aCombinerThatTellsOneNodeSomethingElseGetsNoNewEpoch(Step step, String why) {
        AtomicBoolean pending = new AtomicBoolean(true);
        lab.network().spoilCombiner((index, to, message) -> {
            if (to != 2
                    || message.topic() != step
                    || message.body().length < LabelledHash.BYTES
                    || !pending.getAndSet(false)) {
                return message;
            }
            return step == Step.SEEDS
                    ? new Message(step, new byte[1])
                    : new Message(step, new byte[message.body().length]);
        });

        assertThat(lab.attest(THREE, Lab.reshare(combined, new Act.Refresh(), THREE, 2), Lab.Fault.NONE))
                .isEmpty();
        assertThat(lab.failureOf(2)).hasMessageContaining(why);
    }

    @Test
    void aRulingCountsOnlyAgainstMembersOfItsRun() {
        rule(new Ruling(true, List.of(2, 4, 700), "they cheated"));

        assertThat(lab.health(1).quarantinedSets()).containsExactly(List.of(2));
    }

    @Test
    void aProviderThatDealsWronglyStopsNoMajorityKey() {
        KeyRecord dealt = Lab.recordOf(
                lab.create("dealt", Lab.spec(KeySpec.Purpose.RAW, TrustModel.THRESHOLD, 2), THREE, Optional.empty())
                        .key());
        lab.network().spoilProvider(answer -> answer.length > 1000 ? new byte[answer.length] : answer);

        lab.openGroup(dealt, THREE, Lab.Fault.NONE);

        assertThat(lab.health(1).quarantinedSets()).containsExactly(THREE);
        assertThat(lab.signs(majority, THREE)).isTrue();
    }

    /** A shift for all holders alike keeps the shares on one polynomial, and the last value is part of K's tag. */
    @ParameterizedTest
    @CsvSource({"true, 0", "true, 2175", "false, 0"})
    void aCombinerThatDealsWrongSharesWithFittingDigestsDestroysNothing(boolean forAll, int place) {
        List<Integer> holders = List.of(1, 2, 3, 4);
        KeyRecord key = Lab.recordOf(combined.key());
        lab.network().spoilCombiner(new WrongDeal(holders, holder -> forAll || holder == 4, place));

        Map<Integer, Signed> acknowledged = lab.attest(
                holders, Lab.reshare(combined, Act.Reshare.of(key, holders, COMBINED), THREE, 2), Lab.Fault.NONE);

        assertThat(acknowledged).isEmpty();
        assertThat(holders).anySatisfy(id -> assertThat(lab.failureOf(id)).hasMessageContaining("one polynomial"));
        lab.network().spoilCombiner(Wiretap.Tamper.NONE);
        holders.forEach(lab::restartLater);
        assertThat(lab.signs(key, THREE)).isTrue();
    }

    /** The record names only t1, and a wrong t0 would spoil every later signature. */
    @Test
    void aCombinerCannotAlterTheLowBitsOfThePublicKey() {
        lab.network()
                .spoilCombiner((index, to, message) ->
                        message.topic() == Step.ANNOUNCEMENT ? Wiretap.flip(message, 32 * 8) : message);

        assertThat(lab.attest(THREE, Lab.reshare(combined, new Act.Refresh(), THREE, 2), Lab.Fault.NONE))
                .isEmpty();
        assertThat(lab.failureOf(1)).hasMessageContaining("another public key");
    }

    @Test
    void anHonestCombinerMovesTheKey() {
        List<Integer> holders = List.of(3, 4, 5);
        List<Integer> everyone = List.of(1, 2, 3, 4, 5);
        Act move = Act.Reshare.of(
                Lab.recordOf(combined.key()), holders, Lab.spec(KeySpec.Purpose.RAW, TrustModel.COMBINER, 1));

        Signed record = Lab.merge(lab.attest(everyone, Lab.reshare(combined, move, THREE, 2), Lab.Fault.NONE));
        lab.commit(everyone, record);

        assertThat(lab.signs(Lab.recordOf(record), List.of(4, 5))).isTrue();
    }

    private void rule(Ruling ruling) {
        lab.network().spoilCombiner((index, to, message) -> new Message(Step.RULING, Json.bytes(ruling)));
        lab.openGroup(Lab.recordOf(combined.key()), THREE, Lab.Fault.NONE);
        lab.network().spoilCombiner(Wiretap.Tamper.NONE);
    }

    /** Deals shares of its own making, and announces the digests of those. */
    private final class WrongDeal implements Wiretap.Tamper {
        private final Map<Integer, byte[]> shares = new TreeMap<>();
        private final Map<Integer, Iterator<Integer>> digestsDue = new TreeMap<>();

        WrongDeal(List<Integer> holders, IntPredicate victim, int place) {
            NodeSet dealers = new NodeSet(THREE);
            int[] secret = Simulation.assemble(
                    dealers,
                    THREE.stream().map(id -> lab.shareOf(id, "combined")).toList());
            List<int[]> dealt = Shamir.deal(secret, 2, new NodeSet(holders));
            for (int holder : holders) {
                int[] share = dealt.get(holder - 1);
                share[place] = Field.add(share[place], victim.test(holder) ? 1 : 0);
                shares.put(holder, Packing.bytes(share));
                digestsDue.put(holder, holders.iterator());
            }
        }

        @Override
        public Message apply(int index, int to, Message message) {
            if (message.topic() == Step.ECHO) {
                int holder = digestsDue.get(to).next();
                return new Message(
                        Step.ECHO,
                        LabelledHash.of("share")
                                .with(holder)
                                .with(shares.get(holder))
                                .digest());
            }
            return message.body().length == shares.get(to).length
                    ? new Message(Step.DEAL, shares.get(to).clone())
                    : message;
        }
    }
}
