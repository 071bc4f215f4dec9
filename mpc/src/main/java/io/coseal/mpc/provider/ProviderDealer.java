package io.coseal.mpc.provider;

import io.coseal.core.Field;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.KeySpec;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The provider's work: Duolithium, §2.7. It deals each group MAC keys, triples and masks from a secret of
 * that group's own, which it keeps in memory only. It can expose a key by telling one node that secret.
 */
public class ProviderDealer {
    public static final int TOKEN_BYTES = 16;

    /** For each node, so that one cannot crowd out the groups that it is not in. */
    private static final int MOST_SESSIONS = 64;

    /** For each evaluator. Each takes a thread, and some tens of megabytes. */
    private static final int MOST_GARBLINGS = 4;

    private static final int WIDEST_GARBLING = 4;
    private static final byte[] NOTHING = {};

    @SuppressWarnings("ArrayRecordComponent")
    private record Secret(int firstMember, byte[] value) {
        Bytes token() {
            return Bytes.of(Arrays.copyOf(LabelledHash.of("token").with(value).digest(), TOKEN_BYTES));
        }
    }

    /** In order of use, and with no token in the key. */
    private final Map<ProviderRequest.Session, Secret> secrets = new LinkedHashMap<>(16, 1, true);

    /** Never started twice, as they end with their session's secret. */
    private final Map<ProviderRequest.Session, GarbledTableStream> garblings = new LinkedHashMap<>(16, 1, true);

    /** @param member known by its link. The answer is empty if it has no right to one. */
    public CompletableFuture<byte[]> serve(int member, byte[] encoded) {
        return Json.read(encoded, ProviderRequest.class) instanceof ProviderRequest.Tables tables
                ? garblingFor(tables, member)
                        .map(garbling -> garbling.piece(tables.index()))
                        .orElse(CompletableFuture.completedFuture(NOTHING))
                : CompletableFuture.completedFuture(answer(member, encoded));
    }

    /** The same for a request that is answered at once. */
    public byte[] answer(int member, byte[] encoded) {
        ProviderRequest request = Json.read(encoded, ProviderRequest.class);
        if (request instanceof ProviderRequest.Join join) {
            return join.session().members().contains(member)
                    ? join(join.session().under(Bytes.EMPTY), member)
                    : NOTHING;
        }
        if (request instanceof ProviderRequest.Chunk chunk) {
            try (WipeScope scratch = new WipeScope()) {
                return copyOfSecret(chunk.session(), member)
                        .map(secret -> deal(scratch.add(secret), chunk, scratch))
                        .orElse(NOTHING);
            }
        }
        if (request instanceof ProviderRequest.Probe probe) {
            return find(probe.session(), member).map(secret -> new byte[1]).orElse(NOTHING);
        }
        if (request instanceof ProviderRequest.Leave leave) {
            forget(leave.session().under(Bytes.EMPTY), member);
        }
        return NOTHING;
    }

    /** The values of a chunk, in plane 0 alone. Tests override this to deal wrongly. */
    ChunkShare values(Prg stream, ChunkKind kind) {
        long[] words = stream.words(kind == ChunkKind.MASKS ? 0 : kind.words());
        int[] values = kind == ChunkKind.DUAL_BITS
                ? WordArrays.unslice(new long[][] {words})
                : stream.residues(kind.residues());
        switch (kind) {
            case TRIPLES ->
                IntStream.range(0, ChunkKind.WORDS)
                        .forEach(i -> words[2 * ChunkKind.WORDS + i] = words[i] & words[ChunkKind.WORDS + i]);
            case PRODUCTS ->
                IntStream.range(0, ChunkKind.VALUES)
                        .forEach(i -> values[2 * ChunkKind.VALUES + i] =
                                Field.multiply(values[i], values[ChunkKind.VALUES + i]));
            case MASKS -> {
                return new ChunkShare(
                        new long[][] {WordArrays.join(WordArrays.slice(values, Field.BITS))}, new int[][] {values});
            }
            case BITS, DUAL_BITS, RESIDUES -> {}
        }
        return new ChunkShare(new long[][] {words}, new int[][] {values});
    }

    private byte[] deal(byte[] secret, ProviderRequest.Chunk chunk, WipeScope scratch) {
        List<Integer> members = chunk.session().members();
        List<byte[]> seeds = seeds(secret, chunk.session());
        seeds.forEach(scratch::add);
        MacKeys keys = MacKeys.sum(seeds);
        ChunkShare plain = values(ChunkShare.stream(secret, chunk.lane(), chunk.kind(), chunk.index()), chunk.kind());
        ChunkShare share =
                new ChunkShare(keys.authenticate(plain.bits()[0], true), keys.authenticate(plain.residues()[0], true));
        members.stream()
                .filter(member -> member != chunk.session().corrected())
                .forEach(member -> share.subtract(ChunkShare.stream(
                        seeds.get(members.indexOf(member)), chunk.lane(), chunk.kind(), chunk.index())));
        plain.wipe();
        return share.encode();
    }

    private synchronized byte[] join(ProviderRequest.Session session, int member) {
        if (session.members().size() > KeySpec.MOST_NODES) {
            return NOTHING;
        }
        Secret secret = secrets.computeIfAbsent(session, any -> new Secret(member, Prg.freshBytes(LabelledHash.BYTES)));
        List<ProviderRequest.Session> own = secrets.entrySet().stream()
                .filter(entry -> entry.getValue().firstMember == member)
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() > MOST_SESSIONS) {
            forget(own.get(0), member);
        }
        try (WipeScope scratch = new WipeScope()) {
            return org.bouncycastle.util.Arrays.concatenate(
                    secret.token().toArray(), scratch.add(seed(secret.value, member)));
        }
    }

    private synchronized Optional<GarbledTableStream> garblingFor(ProviderRequest.Tables tables, int member) {
        ProviderRequest.Session session = tables.session();
        Optional<GarbledTableStream> garbling = find(session, member)
                .filter(secret ->
                        tables.shape().attempts() >= 1 && tables.shape().attempts() <= WIDEST_GARBLING)
                .map(secret -> garblings.computeIfAbsent(
                        session.under(Bytes.EMPTY),
                        any -> new GarbledTableStream(session, tables.shape(), seeds(secret.value, session))));
        List<ProviderRequest.Session> own = garblings.keySet().stream()
                .filter(other -> other.corrected() == member)
                .toList();
        if (own.size() > MOST_GARBLINGS) {
            forget(own.get(0), member);
        }
        return garbling;
    }

    private synchronized Optional<Secret> find(ProviderRequest.Session session, int member) {
        return Optional.ofNullable(secrets.get(session.under(Bytes.EMPTY)))
                .filter(secret ->
                        member == session.corrected() && secret.token().equals(session.token()));
    }

    /** The session may end, and wipe its own, while a chunk is dealt. */
    private synchronized Optional<byte[]> copyOfSecret(ProviderRequest.Session session, int member) {
        return find(session, member).map(secret -> secret.value.clone());
    }

    private synchronized void forget(ProviderRequest.Session session, int member) {
        if (session.members().contains(member)) {
            Optional.ofNullable(garblings.remove(session)).ifPresent(GarbledTableStream::end);
            Optional.ofNullable(secrets.remove(session)).ifPresent(secret -> Arrays.fill(secret.value, (byte) 0));
        }
    }

    private static List<byte[]> seeds(byte[] secret, ProviderRequest.Session session) {
        return session.members().stream().map(member -> seed(secret, member)).toList();
    }

    private static byte[] seed(byte[] secret, int member) {
        return LabelledHash.of("member's seed").with(secret).with(member).digest();
    }
}
