package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.Field;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Topic;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Invariant "no lost key", over seeded schedules of crashes, spoiled messages, lost commits and conflicting acknowledgements. */
class CrashTest {
    private static final List<Integer> ALL = List.of(1, 2, 3, 4, 5, 6);
    private static final List<Integer> FIRST = List.of(1, 2, 3, 4);

    private enum Task {
        GENERATE,
        REFRESH,
        RESHARE
    }

    private enum Harm {
        CRASH,
        DROP,
        DELAY,
        DUPLICATE,
        NONE
    }

    private record Schedule(Task task, Harm harm, int victim, int step, long seed) {}

    @TempDir
    Path folder;

    private Lab lab;
    private long epoch = 1;
    private int[] secrets;

    /** A signature costs several times a schedule, so a long campaign mostly only compares the stored shares with the key. */
    private int signOneIn = 1;

    /** Every record that all of its nodes signed. A dishonest service can show any of them to any node at any time. */
    private final List<Signed> complete = new ArrayList<>();

    @BeforeEach
    void createKey() {
        lab = new Lab(folder);
        complete.add(Lab.merge(lab.attest(FIRST, Lab.creation("key", FIRST), Lab.Fault.NONE)));
        lab.commit(FIRST, complete.get(0));
        secrets = secretsOf(Lab.recordOf(complete.get(0)));
    }

    @AfterEach
    void close() {
        lab.close();
    }

    @Test
    void theKeySignsAfterEachOfSomeSchedules() {
        randomSchedules(1).limit(24).forEach(this::play);
    }

    @Test
    @Tag("slow")
    void theKeySignsAfterEachPartyHasCrashedAtEveryStep() {
        int played = 0;
        for (Task task : Task.values()) {
            for (int victim = 0; victim < 4; victim++) {
                for (int step = 0; play(new Schedule(task, Harm.CRASH, victim, step, played++)); step++) {
                    assertThat(step).isLessThan(5000);
                }
            }
        }
        assertThat(played).isGreaterThan(200);

        System.out.println("Schedules that crash a party at each step in turn: " + played);
    }

    /** 10,000 schedules in all. Each seed has a new key, so that a failure can be played again by itself. */
    @ParameterizedTest
    @MethodSource("seeds")
    @Tag("slow")
    void theKeyIsWholeAfterEachOfFiftySchedules(int seed) {
        signOneIn = 50;
        randomSchedules(seed).limit(50).forEach(this::play);
        assertSigns(latest(), new Random(seed));
    }

    static IntStream seeds() {
        return IntStream.range(100, 300);
    }

    private static Stream<Schedule> randomSchedules(long seed) {
        Random random = new Random(seed);
        return Stream.generate(() -> new Schedule(
                Task.values()[random.nextInt(3)],
                Harm.values()[random.nextInt(5)],
                random.nextInt(4),
                random.nextInt(40),
                random.nextLong()));
    }

    /** Gives whether the victim got as far as that step. */
    private boolean play(Schedule schedule) {
        Random random = new Random(schedule.seed);
        KeyRecord key = latest();
        HeldKey base = lab.held(key.nodes().get(0), "key").orElseThrow();
        List<Integer> dealers = key.nodes().subList(0, 3);
        List<Integer> holders = schedule.task == Task.REFRESH ? key.nodes() : some(random, 4);
        List<Integer> everyone = schedule.task == Task.GENERATE
                ? holders
                : new NodeSet(dealers).union(new NodeSet(holders)).ids();
        Supplier<Call> call = () -> switch (schedule.task) {
            case GENERATE -> Lab.creation("other-" + schedule.seed, holders);
            case REFRESH -> Lab.reshare(base, new Act.Refresh(), dealers, ++epoch);
            case RESHARE -> Lab.reshare(base, Act.Reshare.of(key, holders, Lab.SPEC), dealers, ++epoch);
        };
        // The first three are the dealers, and the fourth only holds.
        int victim = Stream.concat(
                        (schedule.task == Task.GENERATE ? holders.subList(0, 3) : dealers).stream(), everyone.stream())
                .distinct()
                .toList()
                .get(schedule.victim);
        AtomicBoolean reached = new AtomicBoolean();
        List<Topic> steps = new ArrayList<>();
        Map<Integer, Signed> acknowledged = lab.attest(everyone, call.get(), (from, index, message) -> {
            // A step is a run of messages of one kind, such as all the rounds of one circuit.
            if (from == victim && (steps.isEmpty() || steps.get(steps.size() - 1) != message.topic())) {
                steps.add(message.topic());
            }
            if (from != victim || steps.size() <= schedule.step || reached.getAndSet(true)) {
                return List.of(message);
            }
            return harm(schedule.harm, message);
        });
        if (schedule.task != Task.GENERATE) {
            misuse(random, acknowledged, victim);
            if (random.nextInt(8) == 0) {
                misuse(random, lab.attest(everyone, call.get(), (from, index, message) -> List.of(message)), victim);
            }
        } else if (acknowledged.size() == holders.size()) {
            Signed record = Lab.merge(acknowledged);
            lab.restartLater(victim);
            assertThat(lab.commit(holders, record)).hasSize(4);
            assertWhole(Lab.recordOf(record), schedule, random);
            // Or each later restart would read it.
            holders.forEach(id -> DurableFiles.delete(
                    lab.folderOf(id).shares().resolve(Lab.recordOf(record).name() + ".json")));
        }
        ALL.forEach(lab::restartLater);
        assertWhole(recover(), schedule, random);
        assertThat(secretsOf(latest())).as("%s", schedule).isEqualTo(secrets);
        return reached.get();
    }

    private static List<Message> harm(Harm harm, Message message) {
        if (harm == Harm.DELAY) {
            Pause.of(Duration.ofMillis(30));
        }
        return switch (harm) {
            case CRASH -> throw new IllegalStateException("crashed");
            case DROP -> List.of();
            case DUPLICATE -> List.of(message, message);
            case DELAY, NONE -> List.of(message);
        };
    }

    /** The service shows partial, forged, stale and conflicting records to some nodes, and crashes some in the middle of a commit. */
    private void misuse(Random random, Map<Integer, Signed> acknowledged, int liar) {
        if (acknowledged.isEmpty()) {
            return;
        }
        Signed record = Lab.merge(acknowledged);
        KeyRecord next = Lab.recordOf(record);
        if (acknowledged.keySet().containsAll(next.nodes())) {
            complete.add(record);
        } else {
            assertThat(lab.commit(ALL, record)).isEmpty();
        }
        KeyRecord invented = new KeyRecord(
                next.cluster(),
                0,
                next.name(),
                next.spec(),
                next.nodes(),
                next.charter(),
                new KeyRecord.Epoch(next.epoch().number(), 1, Instant.now(), Bytes.EMPTY, Bytes.random(32), List.of()),
                false,
                next.publicKey());
        assertThat(lab.commit(
                        ALL,
                        new Signed(Bytes.of(Json.bytes(invented)), record.endorsements())
                                .merge(Lab.CLUSTER.localIdentity(liar).sign(invented))))
                .isEmpty();
        for (int i = 0; i < 3; i++) {
            int node = 1 + random.nextInt(6);
            Map<Path, byte[]> pending = Stream.of(lab.folderOf(node)
                            .shares()
                            .resolve("pending")
                            .toFile()
                            .listFiles())
                    .map(File::toPath)
                    .collect(Collectors.toMap(file -> file, file -> DurableFiles.readBytes(file, 1 << 20)));
            lab.commit(List.of(node), complete.get(Math.max(0, complete.size() - 1 - random.nextInt(3))));
            if (random.nextBoolean()) {
                pending.forEach(DurableFiles::writeBytes);
                lab.restartLater(node);
            }
        }
    }

    /** As an honest service would after losing its database: from the nodes' own records alone. */
    private KeyRecord recover() {
        Reply.Keys.completeAmong(ALL.stream().map(lab::list).toList(), Lab.CLUSTER.roster())
                .forEach(held -> lab.commit(ALL, held.key()));
        KeyRecord key = latest();
        lab.commit(
                ALL,
                committed()
                        .filter(record -> Lab.recordOf(record).equals(key))
                        .findFirst()
                        .orElseThrow());

        assertThat(key.publicKey()).isEqualTo(Lab.recordOf(complete.get(0)).publicKey());
        return key;
    }

    private void assertWhole(KeyRecord key, Schedule schedule, Random random) {
        ParameterSet params = ParameterSet.ML_DSA_44;
        int[] s = Arrays.copyOf(secretsOf(key), (params.l() + params.k()) * ParameterSet.N);
        assertThat(Arrays.stream(s)
                        .map(value -> Math.min(value, Field.Q - value))
                        .max()
                        .orElseThrow())
                .as("%s", schedule)
                .isEqualTo(params.eta());
        if (random.nextInt(signOneIn) == 0) {
            assertSigns(key, random);
        }
    }

    /** Afterwards no group is left, whose preprocessing would take the next schedule's harm. */
    private void assertSigns(KeyRecord key, Random random) {
        List<Integer> signers = new ArrayList<>(key.nodes());
        signers.remove(random.nextInt(4));
        assertThat(lab.signs(key, signers)).isTrue();
        signers.forEach(lab::restartLater);
        Lab.await(lab.network()::hasEveryRunBeenLeft);
    }

    /** From all four holders' disks, which must agree. */
    private int[] secretsOf(KeyRecord key) {
        List<Integer> nodes = key.nodes();
        List<int[]> shares =
                nodes.stream().map(id -> lab.shareOf(id, key.name()).values()).toList();
        int[] whole = Shamir.interpolate(new NodeSet(nodes.subList(0, 2)), shares.subList(0, 2), 0);
        assertThat(Shamir.interpolate(new NodeSet(nodes.subList(2, 4)), shares.subList(2, 4), 0))
                .isEqualTo(whole);
        return whole;
    }

    private KeyRecord latest() {
        return committed()
                .map(Lab::recordOf)
                .max(Comparator.comparing(key -> key.epoch().number()))
                .orElseThrow();
    }

    private Stream<Signed> committed() {
        return ALL.stream().flatMap(id -> lab.held(id, "key").stream()).map(HeldKey::key);
    }

    private static List<Integer> some(Random random, int count) {
        return random.ints(1, 7).distinct().limit(count).sorted().boxed().toList();
    }
}
