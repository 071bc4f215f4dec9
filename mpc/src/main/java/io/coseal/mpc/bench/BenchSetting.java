package io.coseal.mpc.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.GroupTuning;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.wire.statement.KeySpec;
import java.time.Duration;
import java.util.Optional;

/**
 * What to measure.
 *
 * @param committee the key's nodes, or its custodians
 * @param tuning its round trip is what the links then take
 */
public record BenchSetting(ParameterSet params, KeySpec.SigningMode mode, Committee committee, GroupTuning tuning) {
    static final byte[] TASK = "in-process".getBytes(UTF_8);

    public BenchSetting(ParameterSet params, KeySpec.SigningMode mode, Committee committee) {
        this(params, mode, committee, GroupTuning.NEARBY);
    }

    boolean hasCombiner() {
        return committee.trust().helperSeesKey();
    }

    boolean isDelayed() {
        return !tuning.roundTrip().isZero();
    }

    /** The same work, to warm up on. */
    BenchSetting withoutDelay() {
        Optional<Integer> width = Optional.of(plan(committee).width());
        return new BenchSetting(params, mode, committee, new GroupTuning(Duration.ZERO, tuning.evaluation(), width));
    }

    GroupPlan plan(Committee signers) {
        return new GroupPlan(signers, mode, false, TASK, tuning);
    }

    PartyThreads connect(NodeSet signers) {
        return new PartyThreads(
                signers, hasCombiner(), new ProviderDealer(), tuning.roundTrip().dividedBy(2));
    }
}
