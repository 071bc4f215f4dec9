package io.coseal.mpc.link;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A set of nodes in rising order of their ids, which are also their points in a Shamir sharing mod q. */
public record NodeSet(List<Integer> ids) implements Iterable<Integer> {
    private static final int MOST_TO_LIST = 8;
    private static final int SCATTERED_CHOICES = 64;

    public NodeSet {
        ids = ids.stream().distinct().sorted().toList();
        if (!ids.isEmpty() && ids.get(0) < 1) {
            throw Problem.INVALID.because("node ids start at 1");
        }
    }

    public static NodeSet of(Integer... ids) {
        return new NodeSet(List.of(ids));
    }

    /** Nodes 1 to count. */
    public static NodeSet upTo(int count) {
        return new NodeSet(IntStream.rangeClosed(1, count).boxed().toList());
    }

    public int size() {
        return ids.size();
    }

    public int get(int index) {
        return ids.get(index);
    }

    public int indexOf(int id) {
        return ids.indexOf(id);
    }

    public boolean contains(int id) {
        return ids.contains(id);
    }

    public NodeSet first(int count) {
        return new NodeSet(ids.subList(0, count));
    }

    public NodeSet without(int id) {
        return new NodeSet(ids.stream().filter(other -> other != id).toList());
    }

    public NodeSet without(NodeSet others) {
        return new NodeSet(ids.stream().filter(id -> !others.contains(id)).toList());
    }

    public NodeSet union(NodeSet other) {
        return new NodeSet(Stream.concat(ids.stream(), other.ids.stream()).toList());
    }

    /** That many members from this index on, going round at the end. */
    public NodeSet window(int index, int count) {
        return new NodeSet(IntStream.range(index, index + count)
                .mapToObj(i -> get(Math.floorMod(i, size())))
                .toList());
    }

    /**
     * Subsets to try one after another: all of them among a few members. Among many, the first ones leave out
     * each member in turn, and some scattered ones follow.
     */
    public List<NodeSet> choices(int size) {
        if (size() <= MOST_TO_LIST || size >= size()) {
            return subsets(size);
        }
        int spare = size() - size;
        Stream<NodeSet> windows = IntStream.rangeClosed(0, size() / spare).mapToObj(i -> window(-i * spare, size));
        Stream<NodeSet> scattered = IntStream.range(0, SCATTERED_CHOICES).mapToObj(seed -> {
            List<Integer> shuffled = new ArrayList<>(ids);
            Collections.shuffle(shuffled, new Random(seed));
            return new NodeSet(shuffled.subList(0, size));
        });
        return Stream.concat(windows, scattered).distinct().toList();
    }

    /** Every subset of that size, in lexicographic order. */
    public List<NodeSet> subsets(int size) {
        if (size == 0) {
            return List.of(of());
        }
        List<NodeSet> subsets = new ArrayList<>();
        for (int i = 0; i + size <= size(); i++) {
            for (NodeSet rest : new NodeSet(ids.subList(i + 1, size())).subsets(size - 1)) {
                subsets.add(rest.union(of(get(i))));
            }
        }
        return subsets;
    }

    @Override
    public Iterator<Integer> iterator() {
        return ids.iterator();
    }

    @Override
    public String toString() {
        return ids.stream().map(String::valueOf).collect(joining(", "));
    }
}
