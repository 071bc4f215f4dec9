package io.coseal.mpc.engine;

import java.util.Arrays;
import java.util.stream.Stream;

/** Rotates vectors of this many bits. */
public record Rotation(int length) {
    public int words() {
        return (length + Long.SIZE - 1) / Long.SIZE;
    }

    /** In place, and all three parts alike. */
    public void rotate(Triples triples, int distance) {
        long[] low = new long[words()];
        long[] high = new long[words()];
        Stream.of(triples.a(), triples.b(), triples.c())
                .flatMap(bits -> Arrays.stream(bits.planes()))
                .forEach(plane -> rotate(plane, distance, low, high));
    }

    /** Bit i of the result is bit (i + distance) mod the length of the plane, for i below the length. The rest are zero. */
    public long[] rotate(long[] plane, int distance) {
        long[] result = plane.clone();
        rotate(result, distance, new long[words()], new long[words()]);
        return result;
    }
    /** In place. Whole words are moved by copies, so that the loops which shift them run along one index and vectorise. */
    private void rotate(long[] plane, int distance, long[] low, long[] high) {
        int last = words() - 1;
        int spare = -length & 63;
        plane[last] &= -1L >>> spare;

        // The result is the plane shifted down by the distance, ORed with the plane shifted up by the rest.
        int down = distance / Long.SIZE;
        int up = (length - distance) / Long.SIZE;
        window(plane, down, low);
        window(plane, down + 1, high);
        funnel(low, high, distance % Long.SIZE);
        window(plane, -up - 1, high);
        System.arraycopy(plane, 0, plane, up, words() - up);
        Arrays.fill(plane, 0, up, 0);
        merge(plane, high, low, (length - distance) % Long.SIZE);
        plane[last] &= -1L >>> spare;
    }
    /** Word i of the target is word i + offset of the source, or zero. */
    private static void window(long[] source, int offset, long[] target) {
        int copied = Math.max(0, source.length - Math.abs(offset));
        int start = offset < 0 ? target.length - copied : 0;
        Arrays.fill(target, 0, start, 0);
        System.arraycopy(source, Math.max(0, offset), target, start, copied);
        Arrays.fill(target, start + copied, target.length, 0);
    }

    private static void funnel(long[] low, long[] high, int shift) {
        for (int i = 0; i < low.length; i++) {
            low[i] = low[i] >>> shift | high[i] << 1 << ~shift;
        }
    }

    private static void merge(long[] words, long[] below, long[] others, int shift) {
        for (int i = 0; i < words.length; i++) {
            words[i] = words[i] << shift | below[i] >>> 1 >>> ~shift | others[i];
        }
    }
}
