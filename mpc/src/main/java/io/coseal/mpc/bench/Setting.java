package io.coseal.mpc.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.Plan;
import io.coseal.wire.KeySpec;
import java.time.Duration;

/**
 * What to measure.
 *
 * @param committee the key's nodes, or its custodians
 */
public record Setting(ParameterSet params, KeySpec.SigningMode mode, Committee committee) {
    static final byte[] TASK = "in-process".getBytes(UTF_8);

    boolean hasCombiner() {
        return committee.trust() == KeySpec.Trust.COMBINER;
    }

    Plan plan(Committee signers) {
        return new Plan(signers, mode, false, TASK, Duration.ZERO);
    }
}
