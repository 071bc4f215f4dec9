package io.coseal.node.record;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The entries of one kind whose ids fall in one range. Copies are compared a bucket at a time. */
public record Bucket(Entry.Kind kind, int index) {
    public static final int ID_BYTES = 64;

    public static final List<Bucket> ALL = Stream.of(Entry.Kind.values())
            .flatMap(kind -> IntStream.range(0, countOf(kind)).mapToObj(index -> new Bucket(kind, index)))
            .toList();

    public Bucket {
        if (index < 0 || index >= countOf(kind)) {
            throw Problem.INVALID.because("there is no such bucket");
        }
    }

    public Bytes lowestId() {
        return bound(index * width(), 0);
    }

    public Bytes highestId() {
        return bound((index + 1) * width() - 1, 0xff);
    }

    /** Ids travel as one string of bytes, as a JSON list of them could be over its limit. */
    public static Bytes join(List<Bytes> ids) {
        ByteBuffer all = ByteBuffer.allocate(ids.size() * ID_BYTES);
        ids.forEach(id -> all.put(id.toArray()));
        return Bytes.of(all.array());
    }

    public static List<Bytes> split(Bytes ids) {
        byte[] all = ids.toArray();
        return IntStream.range(0, all.length / ID_BYTES)
                .mapToObj(i -> Bytes.of(Arrays.copyOfRange(all, i * ID_BYTES, (i + 1) * ID_BYTES)))
                .toList();
    }

    private int width() {
        return 256 / countOf(kind);
    }

    /** A frame holds the ids of a quarter of a million entries, so 64 buckets serve 16 million. */
    private static int countOf(Entry.Kind kind) {
        return kind == Entry.Kind.CERTIFICATE || kind == Entry.Kind.REVOCATIONS ? 64 : 1;
    }

    private static Bytes bound(int first, int rest) {
        byte[] id = new byte[ID_BYTES];
        Arrays.fill(id, (byte) rest);
        id[0] = (byte) first;
        return Bytes.of(id);
    }
}
