package io.coseal.mpc.provider;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.SharedInts;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import io.coseal.wire.json.Json;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One lane's supply from the provider, each piece once. The corrected member asks a few chunks ahead. */
final class ProviderPreprocessing implements PreprocessingSource.Dealt {
    private static final long PATIENCE_SECONDS = 15;
    private static final int MOST_AHEAD = 6;

    private final Links links;
    private final ProviderRequest.Session session;
    private final byte[] seed;
    private final String lane;
    private final Map<ChunkKind, ChunkCursor> cursors = new EnumMap<>(ChunkKind.class);

    ProviderPreprocessing(Links links, ProviderRequest.Session session, byte[] seed, String lane) {
        this.links = links;
        this.session = session;
        this.seed = seed.clone();
        this.lane = lane;
    }

    static byte[] await(CompletableFuture<byte[]> answer) {
        try {
            return answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw ProviderSession.providerDown();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PeerLostException("interrupted while waiting for the provider");
        }
    }

    @Override
    public Bits bits(int words) {
        return take(ChunkKind.BITS, 1, words, 0).bits.get(0);
    }

    @Override
    public Shares residues(int count) {
        return take(ChunkKind.RESIDUES, 1, 0, count).residues.get(0);
    }

    @Override
    public Triples triples(int words) {
        List<Bits> abc = take(ChunkKind.TRIPLES, 3, words, 0).bits;
        return new Triples(abc.get(0), abc.get(1), abc.get(2));
    }

    @Override
    public FieldTriples products(int count) {
        List<Shares> abc = take(ChunkKind.PRODUCTS, 3, 0, count).residues;
        return new FieldTriples(abc.get(0), abc.get(1), abc.get(2));
    }

    @Override
    public Mask mask(int words) {
        return inBothDomains(ChunkKind.MASKS, Field.BITS, words);
    }

    @Override
    public Mask dualBits(int words) {
        return inBothDomains(ChunkKind.DUAL_BITS, 1, words);
    }

    private Mask inBothDomains(ChunkKind kind, int width, int words) {
        Pieces pieces = take(kind, width, words, words * Long.SIZE);
        return new Mask(pieces.residues.get(0), List.of(new SharedInts(pieces.bits)));
    }

    /** Only the corrected member needs the provider once it has its seed. */
    @Override
    public boolean isAvailable() {
        try {
            return links.self() != session.corrected()
                    || await(links.askProvider(Json.bytes(new ProviderRequest.Probe(session)))).length == 1;
        } catch (PeerLostException e) {
            return false;
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void close() {
        if (links.self() == session.corrected()) {
            links.askProvider(Json.bytes(new ProviderRequest.Leave(session)));
        }
        cursors.values().forEach(ChunkCursor::wipe);
        Arrays.fill(seed, (byte) 0);
    }

    /** A chunk is some rows of equal length, which are used up side by side. A mask's values are one row. */
    private Pieces take(ChunkKind kind, int rows, int words, int count) {
        ChunkCursor cursor = cursors.computeIfAbsent(kind, ChunkCursor::new);
        long[][][] bits = new long[words == 0 ? 0 : rows][1 + MacKeys.BIT_KEYS][words];
        int[][][] residues = new int[count == 0 ? 0 : words == 0 ? rows : 1][1 + MacKeys.RESIDUE_KEYS][count];
        int wanted = words == 0 ? count : words;
        int rowLength = (words == 0 ? kind.residues() : kind.words()) / rows;
        int scale = words == 0 ? 1 : Long.SIZE;
        for (int done = 0; done < wanted; ) {
            ChunkShare chunk = cursor.withRoom(rowLength);
            int length = Math.min(wanted - done, rowLength - cursor.used);
            copy(chunk.bits(), bits, rowLength, cursor.used, done, length);
            copy(chunk.residues(), residues, scale * rowLength, scale * cursor.used, scale * done, scale * length);
            cursor.used += length;
            done += length;
        }
        return new Pieces(
                Arrays.stream(bits).map(Bits::ofPlanes).toList(),
                Arrays.stream(residues).map(Shares::ofPlanes).toList());
    }

    private static <T> void copy(T[] planes, T[][] rows, int rowLength, int from, int to, int length) {
        for (int row = 0; row < rows.length; row++) {
            for (int plane = 0; plane < planes.length; plane++) {
                System.arraycopy(planes[plane], row * rowLength + from, rows[row][plane], to, length);
            }
        }
    }

    private record Pieces(List<Bits> bits, List<Shares> residues) {}

    private final class ChunkCursor {
        private final ChunkKind kind;
        private @Nullable ChunkShare current;
        private final Deque<CompletableFuture<byte[]>> asked = new ArrayDeque<>();
        private long index;
        private int used;

        ChunkCursor(ChunkKind kind) {
            this.kind = kind;
        }

        ChunkShare withRoom(int rowLength) {
            if (current == null || used == rowLength) {
                wipe();
                current = links.self() == session.corrected()
                        ? fetch()
                        : ChunkShare.expand(ChunkShare.stream(seed, lane, kind, index), kind);
                index++;
                used = 0;
            }
            return current;
        }

        void wipe() {
            if (current != null) {
                current.wipe();
            }
        }

        private ChunkShare fetch() {
            // Slowly at first, since some kinds are needed just once.
            while (asked.size() <= Math.min(MOST_AHEAD, index)) {
                asked.add(ask(index + asked.size()));
            }
            return ChunkShare.decode(await(asked.remove()), kind);
        }

        private CompletableFuture<byte[]> ask(long which) {
            return links.askProvider(Json.bytes(new ProviderRequest.Chunk(session, lane, kind, which)));
        }
    }
}
