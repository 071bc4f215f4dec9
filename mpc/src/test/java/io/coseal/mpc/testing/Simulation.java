package io.coseal.mpc.testing;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.bench.InProcessKey;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Topic;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Runs the same code at every member, each on its own thread, and gives what happened to each. */
public final class Simulation {
    public static final byte[] TASK = {1, 2, 3};

    /** Either the result or the failure is null. */
    public record Outcome<T>(int id, T result, Throwable failure, List<Wiretap.Sent> sent) {
        public boolean hasSent(Topic topic) {
            return sent.stream().anyMatch(message -> message.topic() == topic);
        }
    }

    private Simulation() {}

    public static <T> List<T> honest(NodeSet members, Function<Links, T> party) {
        List<Outcome<T>> outcomes = withCheater(members, 0, Wiretap.Tamper.NONE, party);
        outcomes.stream()
                .map(Outcome::failure)
                .filter(Objects::nonNull)
                .min(Comparator.comparing(failure -> failure instanceof PeerLostException))
                .ifPresent(failure -> {
                    throw new AssertionError(failure);
                });
        return outcomes.stream().map(Outcome::result).toList();
    }

    public static <T> List<T> onEngines(NodeSet members, Function<Engine, T> party) {
        return onEngines(new Committee(members, TrustSchemes.of(TrustModel.MAJORITY), members.size() / 2), party);
    }

    public static <T> List<T> onEngines(Committee set, Function<Engine, T> party) {
        return honest(set.members(), links -> party.apply(set.group(links, TASK).only(links)));
    }

    /** A threshold signing set. */
    public static Committee allOf(NodeSet members) {
        return new Committee(members, TrustSchemes.of(TrustModel.THRESHOLD), members.size() - 1);
    }

    public static Committee withoutProvider(NodeSet members) {
        return new Committee(members, TrustSchemes.of(TrustModel.THRESHOLD_NODES), members.size() - 1);
    }

    public static <T> List<Outcome<T>> withCheater(
            NodeSet members, int cheater, Wiretap.Tamper tamper, Function<Links, T> party) {
        try (PartyThreads parties = new PartyThreads(members)) {
            return parties.run(i -> {
                int id = members.get(i);
                Wiretap links =
                        new Wiretap(parties.runs().get(i).lane(0), id == cheater ? tamper : Wiretap.Tamper.NONE);
                try {
                    return new Outcome<>(id, party.apply(links), null, links.sent());
                } catch (RuntimeException e) {
                    parties.runs().get(i).close();
                    return new Outcome<>(id, null, e, links.sent());
                }
            });
        }
    }

    public static List<KeyShare> createKey(ParameterSet params, Committee committee) {
        return InProcessKey.generate(new BenchSetting(params, KeySpec.SigningMode.FAST, committee))
                .shares();
    }

    /** Assembles a secret, as only a test may. */
    public static int[] assemble(NodeSet holders, List<KeyShare> shares) {
        return Shamir.interpolate(
                holders,
                shares.stream().map(share -> Packing.residues(share.encode())).toList(),
                0);
    }
}
