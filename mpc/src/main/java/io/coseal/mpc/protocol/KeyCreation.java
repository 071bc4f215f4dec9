package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Links;
import io.coseal.wire.statement.KeySpec;
import java.util.List;

/** Brings a key into a committee's first signing set, and spreads it from there to the whole committee. */
public final class KeyCreation {
    private KeyCreation() {}

    /** @param task what the administrators approved, which every member must have been shown */
    public static Reshare.Result generate(
            Links links, Committee committee, ParameterSet params, KeySpec.SigningMode mode, byte[] task) {
        return Reshare.from(
                links, committee.firstSigners(), committee, params, task, engine -> generateIn(engine, params, mode));
    }

    public static SharedKey generateIn(Engine engine, ParameterSet params, KeySpec.SigningMode mode) {
        return mode == KeySpec.SigningMode.STRICT
                ? StrictKeyGeneration.run(engine, params)
                : KeyGeneration.run(engine, params);
    }

    /** The importing client's part: shares for the first signing set, in its order. */
    public static List<KeyShare> deal(WholeKey key, Committee committee) {
        try (WholeSecrets secrets = WholeSecrets.of(key)) {
            return secrets.deal(committee.tolerance(), committee.firstSigningSet());
        }
    }
}
