package io.coseal.mpc.majority;

import static java.util.Objects.requireNonNull;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import io.coseal.wire.statement.KeySpec;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A group's identifier, and the seeds of the subsets of its members that this party belongs to. */
public final class GroupSeeds implements EngineGroup {
    /** The number of subsets of t + 1 grows as 2^size, so only sets up to this size have a seed for each. */
    private static final int LARGEST_SMALL_SET = 7;

    private final byte[] id;
    private final NodeSet members;
    private final Map<NodeSet, byte[]> seeds;
    private final Set<String> lanes = new HashSet<>();

    private GroupSeeds(byte[] id, NodeSet members, Map<NodeSet, byte[]> seeds) {
        this.id = id;
        this.members = members;
        this.seeds = seeds;
    }

    /**
     * Every holder of a seed contributes to it, and every member to the identifier, so one honest
     * party is enough to make each of them fresh.
     *
     * @param task the key, epoch and purpose of the group
     */
    public static GroupSeeds agree(MessageRounds rounds, byte[] task) {
        NodeSet members = rounds.members();
        if (members.size() % 2 == 0 || members.size() < 3 || members.size() > KeySpec.MOST_NODES) {
            throw new IllegalArgumentException("a signing set has an odd number of nodes from 3 to "
                    + KeySpec.MOST_NODES + ", not " + members.size());
        }
        rounds.agree(
                "the key, epoch or signing set", LabelledHash.of("group task").with(task));

        // Pairs key the tags and the shares of zero. The set of all members yields the identifier.
        List<NodeSet> subsets = IntStream.of(
                        2, members.size() <= LARGEST_SMALL_SET ? members.size() / 2 + 1 : 2, members.size())
                .distinct()
                .mapToObj(members::subsets)
                .flatMap(List::stream)
                .filter(subset -> subset.contains(rounds.self()))
                .toList();
        Map<NodeSet, byte[]> seeds = contribute(rounds, subsets);
        byte[] id = LabelledHash.of("group")
                .with(task)
                .with(requireNonNull(seeds.remove(members)))
                .digest();
        GroupSeeds group = new GroupSeeds(id, members, seeds);
        group.echo(rounds);
        return group;
    }

    @Override
    public Engine engine(Links links, String lane) {
        return new MajorityEngine(links, this, lane);
    }

    @Override
    public byte[] id() {
        return id.clone();
    }

    @Override
    public void wipe() {
        seeds.values().forEach(seed -> Arrays.fill(seed, (byte) 0));
        seeds.clear();
    }

    boolean isSmall() {
        return members.size() <= LARGEST_SMALL_SET;
    }

    NodeSet members() {
        return members;
    }

    /** The seeds of one lane. A second engine on the same lane would repeat its masks, so that is refused. */
    synchronized Function<NodeSet, LabelledHash> lane(String name) {
        if (!lanes.add(name)) {
            throw new IllegalStateException("lane " + name + " is taken");
        }
        return holders -> LabelledHash.of("stream").with(id).with(name).with(requireNonNull(seeds.get(holders)));
    }

    private static Map<NodeSet, byte[]> contribute(MessageRounds rounds, List<NodeSet> subsets) {
        Map<NodeSet, byte[]> own = new LinkedHashMap<>();
        subsets.forEach(subset -> own.put(subset, Prg.freshBytes(LabelledHash.BYTES)));
        Map<Integer, ByteBuffer> parts = new HashMap<>();
        for (int member : rounds.members()) {
            byte[][] shared = subsets.stream()
                    .filter(subset -> subset.contains(member))
                    .map(own::get)
                    .toArray(byte[][]::new);
            parts.put(member, ByteBuffer.wrap(org.bouncycastle.util.Arrays.concatenate(shared)));
        }
        for (int peer : rounds.peers()) {
            rounds.sendSecret(peer, Step.SEEDS, requireNonNull(parts.get(peer)).array());
        }
        parts.replaceAll((member, sent) ->
                member == rounds.self() ? sent : ByteBuffer.wrap(rounds.receive(member, Step.SEEDS, sent.capacity())));

        own.replaceAll((subset, scratch) -> {
            LabelledHash seed = LabelledHash.of("seed").with(subset);
            for (int holder : subset) {
                requireNonNull(parts.get(holder)).get(scratch);
                seed.with(scratch);
            }
            Arrays.fill(scratch, (byte) 0);
            return seed.digest();
        });
        parts.values().forEach(part -> part.put(0, new byte[part.capacity()]));
        return own;
    }

    /** Each pair compares the identifier and the seeds that both hold. */
    private void echo(MessageRounds rounds) {
        for (int peer : rounds.peers()) {
            rounds.send(peer, Step.ECHO, digestSharedWith(peer, rounds.self()));
        }
        for (int peer : rounds.peers()) {
            byte[] theirs = rounds.receive(peer, Step.ECHO, LabelledHash.BYTES);
            if (!MessageDigest.isEqual(theirs, digestSharedWith(peer, peer))) {
                throw new CheatingException("nodes " + rounds.self() + " and " + peer + " received different seeds");
            }
        }
    }

    private byte[] digestSharedWith(int peer, int author) {
        LabelledHash digest = LabelledHash.of("seed echo").with(id).with(author);
        seeds.forEach((holders, seed) -> {
            if (holders.contains(peer)) {
                digest.with(seed);
            }
        });
        return digest.digest();
    }
}
