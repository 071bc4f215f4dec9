package io.coseal.mpc.engine;

import io.coseal.core.Field;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Members;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** One party's parts of sharings of zero. Each pair has a stream, which one adds and the other takes away. */
public final class ZeroParts {
    private final List<Generator> added = new ArrayList<>();
    private final List<Generator> subtracted = new ArrayList<>();

    /** @param seeds of the stream with each of the peers */
    public ZeroParts(int self, Members peers, IntFunction<Binding> seeds) {
        peers.forEach(peer -> (peer < self ? added : subtracted).add(new Generator(seeds.apply(peer))));
    }

    /** Under XOR. */
    public long[] words(int count) {
        long[] part = new long[count];
        Stream.concat(added.stream(), subtracted.stream()).forEach(stream -> Lanes.xorInto(part, stream.words(count)));
        return part;
    }

    /** Under addition mod q. */
    public int[] residues(int count) {
        int[] part = new int[count];
        added.forEach(stream -> Residues.addInto(part, 1, stream.residues(count)));
        subtracted.forEach(stream -> Residues.addInto(part, Field.Q - 1, stream.residues(count)));
        return part;
    }

    public void wipe() {
        Stream.concat(added.stream(), subtracted.stream()).forEach(Generator::wipe);
    }
}
