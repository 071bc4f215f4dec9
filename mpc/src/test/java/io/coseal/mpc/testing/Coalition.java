package io.coseal.mpc.testing;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.majority.GroupSeeds;
import io.coseal.mpc.protocol.Committee;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Some members of a signing set, whose seeds and own randomness are the same in every run. Whatever still varies
 * between runs comes from the others.
 */
public record Coalition(Committee set, Members members) {
    public static Committee majority(int size) {
        return new Committee(Members.upTo(size), size / 2);
    }

    public Engine engine(Links links) {
        return engine(links, set, holders -> holders.without(members).equals(holders));
    }

    /** @param varies whether the seed of these holders is fresh. The group's identifier never is. */
    public static Engine engine(Links links, Committee set, Predicate<Members> varies) {
        EngineGroup group = set.group(links, Simulation.TASK);
        Arrays.fill(Internals.<byte[]>read(group, "id"), (byte) 1);
        if (group instanceof GroupSeeds) {
            Internals.<Map<Members, byte[]>>read(group, "seeds")
                    .replaceAll((holders, seed) ->
                            varies.test(holders) ? seed : fixed(holders).digest());
        }
        Engine engine = group.only(links);
        Members self = Members.of(links.self());
        if (!engine.isDealt() && set.signers() > 7 && !varies.test(self)) {
            Internals.write(Internals.read(engine, "random"), "own", new Generator(fixed(self)));
        }
        return engine;
    }

    private static Binding fixed(Members holders) {
        return Binding.of("fixed").with(holders);
    }

    @Override
    public String toString() {
        return "nodes " + members + " of " + set.signers() + ", " + set.trust();
    }
}
