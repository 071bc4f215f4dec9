package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Links;
import io.coseal.wire.statement.KeySpec;
import java.util.List;
import java.util.function.Supplier;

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

    /**
     * The reshare's checks show that the shares are consistent, and of a short secret that gives this public key.
     *
     * @param share from {@link #deal}; asked for only in the first signing set
     */
    public static Reshare.Result takeIn(
            Links links, Committee committee, ParameterSet params, Supplier<KeyShare> share, byte[] task) {
        return Reshare.from(
                links,
                committee.firstSigners(),
                committee,
                params,
                task,
                engine -> share.get().loadInto(engine));
    }

    /** The importing client's part: shares for the first signing set, in its order. */
    public static List<KeyShare> deal(WholeKey key, Committee committee) {
        try (WholeSecrets secrets = WholeSecrets.of(key)) {
            return secrets.deal(committee.tolerance(), committee.firstSigningSet());
        }
    }
}
