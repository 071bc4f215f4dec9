package io.coseal.mpc.combiner;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.bench.BenchSetting;
import io.coseal.mpc.bench.InProcessKey;
import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.mpc.protocol.OneTimeSigner;
import io.coseal.mpc.testing.Simulation;
import io.coseal.mpc.testing.Simulation.Outcome;
import io.coseal.mpc.testing.Wiretap;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Three signers of one key and their combiner, with a hand on each signer's links. */
final class Signers {
    static final ParameterSet PARAMS = ParameterSet.ML_DSA_44;
    static final Committee COMMITTEE = new Committee(NodeSet.upTo(3), TrustSchemes.of(TrustModel.COMBINER), 2);
    static final InProcessKey KEY =
            InProcessKey.generate(new BenchSetting(PARAMS, KeySpec.SigningMode.FAST, COMMITTEE));
    static final byte[] MU = new byte[64];

    private Signers() {}

    /** @param tap gives what a signer uses in place of each of its lanes */
    static <T> List<Outcome<T>> run(int width, UnaryOperator<Links> tap, Function<CombinerSigning, T> party) {
        GroupPlan plan = new GroupPlan(
                COMMITTEE,
                KeySpec.SigningMode.FAST,
                false,
                Simulation.TASK,
                new GroupTuning(Duration.ZERO, Optional.empty(), Optional.of(width)));
        try (PartyThreads parties = new PartyThreads(COMMITTEE.members(), true)) {
            return parties.run(i -> {
                Run plain = parties.runs().get(i);
                Wiretap signing = new Wiretap(tap.apply(plain.lane(Run.SIGNING)), Wiretap.Tamper.NONE);
                Links dealing = tap.apply(plain.lane(Run.PREPROCESSING));
                Run tapped = new Run() {
                    @Override
                    public Links lane(int number) {
                        return number == Run.SIGNING ? signing : dealing;
                    }

                    @Override
                    public void close() {
                        plain.close();
                    }
                };
                try {
                    T result = party.apply(
                            new CombinerSigning(tapped, plan, KEY.shares().get(i), KEY.shareDigests()));
                    return new Outcome<>(i + 1, result, null, signing.sent());
                } catch (RuntimeException e) {
                    plain.close();
                    return new Outcome<>(i + 1, null, e, signing.sent());
                }
            });
        }
    }

    static byte[] sign(CombinerSigning signer) {
        return new OneTimeSigner(signer).sign(MU, false, () -> {});
    }
}
