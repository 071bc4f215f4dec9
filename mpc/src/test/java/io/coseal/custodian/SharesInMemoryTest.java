package io.coseal.custodian;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.combiner.KeyDealing;
import io.coseal.mpc.custody.ShareHandover;
import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.protocol.SharingCheck;
import io.coseal.mpc.testing.HeapDump;
import io.coseal.mpc.testing.Simulation;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.roster.Keyring;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Invariant "secret hygiene", for a key and its shares on their way through import, reshare, a combiner, custody and a vault. */
@Tag("slow")
class SharesInMemoryTest {
    private static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    private static final int S2 = PARAMS.l() * ParameterSet.N;
    private static final int K = S2 + PARAMS.k() * ParameterSet.N;
    private static final Map<String, Integer> PARTS = Map.of("s1", 0, "s2", S2, "K", K, "K's tag", K + 64);

    /** Even a short secret's stretch of this length never turns up by chance. */
    private static final int STRETCH = 48;

    @Test
    void onlyTheShareThatWasNeverWipedIsLeftInTheHeap(@TempDir Path folder) throws Exception {
        HeapDump heap = HeapDump.after(Life.class, folder);

        Map<String, byte[]> sought = new HashMap<>();
        for (String line : Files.readAllLines(folder.resolve("noted"))) {
            String[] fields = line.split(",");
            int[] values = Arrays.stream(fields, 1, fields.length)
                    .mapToInt(inverted -> ~Integer.parseInt(inverted))
                    .toArray();
            PARTS.forEach((part, start) -> {
                int[] stretch = Arrays.copyOfRange(values, start, start + STRETCH);
                ByteBuffer asArray = ByteBuffer.allocate(STRETCH * Integer.BYTES);
                asArray.asIntBuffer().put(stretch);
                sought.put(fields[0] + ": " + part, asArray.array());
                sought.put(fields[0] + ": " + part + ", packed", Packing.bytes(stretch));
            });
        }
        assertThat(sought).hasSize(17 * 2 * PARTS.size());
        assertThat(heap.copiesOf(sought)).containsOnlyKeys("decoy: s1", "decoy: s2", "decoy: K", "decoy: K's tag");
    }

    /** It notes each secret with its bits inverted, so that the note is no copy. */
    static final class Life {
        private static final Committee THREE = new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.MAJORITY), 1);
        private static final NodeSet TWO = NodeSet.upTo(2);
        private static final Bytes SITTING = Bytes.random(16);
        private static final Map<String, String> NOTED = new ConcurrentHashMap<>();

        public static void main(String[] arguments) throws IOException {
            Path folder = Path.of(arguments[0]);
            List<KeyShare> shares = reshared(imported());
            throughACombiner(shares);
            KeyShare collected = handedOver(shares);
            lend(throughAVault(folder, collected));
            shares.forEach(KeyShare::wipe);
            note("decoy", Prg.fresh().residues(SharedKey.length(PARAMS)));
            HeapDump.write(folder);
            Files.write(folder.resolve("noted"), NOTED.values());
            System.exit(0);
        }

        private static List<KeyShare> imported() {
            WholeKey generated = WholeKey.fromSeed(PARAMS, Prg.freshBytes(WholeKey.SEED_BYTES));
            byte[] encoded = generated.encode();
            WholeKey key = WholeKey.decode(PARAMS, encoded);
            List<KeyShare> dealt = noted("imported", KeyCreation.deal(key, THREE));
            int[] whole = Shamir.interpolate(
                    THREE.members(), dealt.stream().map(KeyShare::values).toList(), 0);
            note("whole key", whole);
            Arrays.fill(whole, 0);
            Arrays.fill(encoded, (byte) 0);
            List.of(generated, key).forEach(WholeKey::wipe);
            return dealt;
        }

        private static List<KeyShare> reshared(List<KeyShare> old) {
            List<KeyShare> fresh = Simulation.withCheater(
                            THREE.members(),
                            1,
                            (index, to, message) -> {
                                if (message.topic() == Step.DEAL
                                        && message.body().length
                                                == (SharedKey.length(PARAMS) + SharingCheck.PADS)
                                                        * Packing.RESIDUE_BYTES) {
                                    int[] part = Packing.residues(message.body());
                                    note("part for " + to, part);
                                    Arrays.fill(part, 0);
                                }
                                return message;
                            },
                            links -> THREE.scheme()
                                    .reshare(
                                            links,
                                            THREE.firstSigners(),
                                            List.of(),
                                            Optional.of(links.self())
                                                    .filter(THREE.firstSigningSet()::contains)
                                                    .map(dealer -> old.get(links.self() - 1)),
                                            THREE,
                                            PARAMS,
                                            Simulation.TASK))
                    .stream()
                    .map(outcome -> outcome.result().share().orElseThrow())
                    .toList();
            old.forEach(KeyShare::wipe);
            return noted("reshared", fresh);
        }

        private static void throughACombiner(List<KeyShare> old) {
            List<Integer> ids = THREE.members().ids();
            CombinerTask.Deal order = new CombinerTask.Deal(Bytes.EMPTY, Algorithm.ML_DSA_44, ids, ids, 1, List.of());
            try (PartyThreads all = new PartyThreads(THREE.members(), true)) {
                noted(
                                "from the combiner",
                                all.run(i -> KeyDealing.join(all.runs().get(i).lane(0), order, Optional.of(old.get(i)))
                                        .share()
                                        .orElseThrow()))
                        .forEach(KeyShare::wipe);
            }
        }

        private static KeyShare handedOver(List<KeyShare> shares) {
            List<KemEnvelope.Opener> inboxes = inboxes();
            ShareHandover handover = Simulation.honest(THREE.members(), links -> deal(links, shares, keysOf(inboxes)))
                    .get(0);
            List<KeyShare> collected = IntStream.rangeClosed(1, inboxes.size())
                    .mapToObj(point -> handover.collect(inboxes.get(point - 1), point, SITTING, THREE.members(), PARAMS)
                            .orElseThrow())
                    .toList();
            noted("custodian's", collected).get(1).wipe();
            return collected.get(0);
        }

        private static ShareHandover deal(Links links, List<KeyShare> shares, List<Bytes> inboxes) {
            try (Engine engine = THREE.group(links, Simulation.TASK).only(links)) {
                SharedKey key = shares.get(links.self() - 1).loadInto(engine);
                ShareHandover handover =
                        ShareHandover.deal(engine, new MessageRounds(links, THREE.members()), key, 2, inboxes, SITTING);
                key.secrets().wipe();
                return handover;
            }
        }

        private static KeyShare throughAVault(Path folder, KeyShare share) {
            KeyRecord record = new KeyRecord(
                    Bytes.EMPTY,
                    0,
                    "key",
                    new KeySpec(
                            Algorithm.ML_DSA_44,
                            KeySpec.SigningMode.FAST,
                            KeySpec.Purpose.RAW,
                            TrustModel.THRESHOLD,
                            1),
                    TWO.ids(),
                    Bytes.EMPTY,
                    new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
                    false,
                    Bytes.EMPTY);
            CustodianStore vault =
                    new CustodianStore(folder, Keyring.generate("ann").sealingKey());
            vault.put(record, share);
            try {
                new CustodianStore(
                                folder.resolve("program.log"),
                                Keyring.generate("bob").sealingKey())
                        .put(record, share);
            } catch (CosealException fileInTheWay) {
                share.wipe();
            }
            return vault.open(record);
        }

        private static void lend(KeyShare share) {
            FullPublicKey publicKey = share.publicKey();
            List<KemEnvelope.Opener> inboxes = inboxes();
            SplitShare halves = SplitShare.of(share, 1, SITTING, TWO, keysOf(inboxes));
            share.wipe();
            for (int node : TWO) {
                int[] half = halves.open(inboxes.get(node - 1), 1, SITTING, TWO, node, PARAMS)
                        .orElseThrow();
                note("half " + node, half);
                SplitShare.join(publicKey, Map.of(1, half)).wipe();
            }
        }

        private static List<KemEnvelope.Opener> inboxes() {
            return TWO.ids().stream()
                    .map(any -> new KemEnvelope.Opener(Prg.freshBytes(KemEnvelope.Opener.SEED_BYTES)))
                    .toList();
        }

        private static List<Bytes> keysOf(List<KemEnvelope.Opener> inboxes) {
            return inboxes.stream().map(KemEnvelope.Opener::publicKey).toList();
        }

        private static List<KeyShare> noted(String name, List<KeyShare> shares) {
            shares.forEach(share -> note(name + " share " + shares.indexOf(share), share.values()));
            return shares;
        }

        private static void note(String name, int[] values) {
            StringBuilder line = new StringBuilder(name);
            for (int value : values) {
                line.append(',').append(~value);
            }
            NOTED.put(name, line.toString());
        }
    }
}
