package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.circuit.Gates;
import io.coseal.mpc.circuit.NormCheck;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Opening;
import java.util.Arrays;
import java.util.List;

/** Verifies that shares are of the key that they claim to be. */
final class KeyCheck {
    private KeyCheck() {}

    /** The bounds are needed too: adding (δ, −A·δ) to the secrets leaves t as it was. */
    static void run(Engine engine, SharedKey key) {
        ParameterSet params = key.params();
        Shares s = key.s();
        Shares t = engine.constant(key.publicKey().t().coefficients());
        Shares error = Shares.concat(List.of(
                SharedKey.publicImage(params, key.publicKey().a(), s).minus(t),
                SeedTag.of(new Gates(engine), key.k()).minus(key.tag())));

        // One bit for all of it: an error that is opened could be a function of the secrets.
        int[] bounds = Residues.filled(s.count() + error.count(), 1);
        Arrays.fill(bounds, 0, s.count(), params.eta() + 1);
        NormCheck check = NormCheck.prepare(new Gates(engine), 1, bounds.length);
        Bits passed = check.allBelow(engine, Shares.concat(List.of(s, error)), bounds);
        s.wipe();
        if (engine.open(Opening.CHECK, passed)[0] != 1) {
            throw failure();
        }
    }

    static CheatingException failure() {
        return new CheatingException("the shares are not of a short secret that matches the public key");
    }
}
