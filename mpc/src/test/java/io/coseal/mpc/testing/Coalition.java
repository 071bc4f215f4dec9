package io.coseal.mpc.testing;

import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.majority.GroupSeeds;
import io.coseal.mpc.protocol.Committee;
import io.coseal.wire.statement.TrustModel;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Some members of a signing set, whose seeds and own randomness are the same in every run. Whatever still varies
 * between runs comes from the others.
 */
public record Coalition(Committee set, NodeSet members) {
    public static Committee majority(int size) {
        return new Committee(NodeSet.upTo(size), TrustSchemes.of(TrustModel.MAJORITY), size / 2);
    }

    public Engine engine(Links links) {
        return engine(links, set, holders -> holders.without(members).equals(holders));
    }

    /** @param varies whether the seed of these holders is fresh. The group's identifier never is. */
    public static Engine engine(Links links, Committee set, Predicate<NodeSet> varies) {
        EngineGroup group = set.group(links, Simulation.TASK);
        Arrays.fill(Internals.<byte[]>read(group, "id"), (byte) 1);
        if (group instanceof GroupSeeds) {
            Internals.<Map<NodeSet, byte[]>>read(group, "seeds")
                    .replaceAll((holders, seed) ->
                            varies.test(holders) ? seed : fixed(holders).digest());
        }
        Engine engine = group.only(links);
        NodeSet self = NodeSet.of(links.self());
        if (!engine.hasMacs() && set.signers() > 7 && !varies.test(self)) {
            Internals.write(Internals.read(engine, "random"), "own", new Prg(fixed(self)));
        }
        return engine;
    }

    private static LabelledHash fixed(NodeSet holders) {
        return LabelledHash.of("fixed").with(holders);
    }

    @Override
    public String toString() {
        return "nodes " + members + " of " + set.signers() + ", " + set.trust();
    }
}
