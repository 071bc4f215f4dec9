package io.coseal.mpc.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.Plan;
import io.coseal.mpc.protocol.Tuning;
import io.coseal.mpc.threshold.Dealer;
import io.coseal.wire.KeySpec;
import java.time.Duration;
import java.util.Optional;

/**
 * What to measure.
 *
 * @param committee the key's nodes, or its custodians
 * @param tuning its round trip is what the links then take
 */
public record Setting(ParameterSet params, KeySpec.SigningMode mode, Committee committee, Tuning tuning) {
    static final byte[] TASK = "in-process".getBytes(UTF_8);

    public Setting(ParameterSet params, KeySpec.SigningMode mode, Committee committee) {
        this(params, mode, committee, Tuning.NEARBY);
    }

    boolean hasCombiner() {
        return committee.trust() == KeySpec.Trust.COMBINER;
    }

    boolean isDelayed() {
        return !tuning.roundTrip().isZero();
    }

    /** The same work, to warm up on. */
    Setting withoutDelay() {
        return new Setting(
                params,
                mode,
                committee,
                new Tuning(
                        Duration.ZERO,
                        tuning.evaluation(),
                        Optional.of(plan(committee).width())));
    }

    Plan plan(Committee signers) {
        return new Plan(signers, mode, false, TASK, tuning);
    }

    Parties connect(Members signers) {
        return new Parties(
                signers, hasCombiner(), new Dealer(), tuning.roundTrip().dividedBy(2));
    }
}
