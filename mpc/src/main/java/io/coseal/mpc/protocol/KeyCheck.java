package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.circuit.NormCheck;
import io.coseal.mpc.circuit.SharedGates;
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
        try (WipeScope scratch = new WipeScope()) {
            Shares s = scratch.add(key.s());
            Shares t = engine.constant(key.publicKey().t().coefficients());
            Shares image =
                    scratch.add(SharedKey.publicImage(params, key.publicKey().a(), s));
            Shares tag = scratch.add(SeedTag.of(new SharedGates(engine), scratch.add(key.k())));

            // One bit for all of it: an error that is opened could be a function of the secrets.
            Shares all = scratch.add(Shares.concat(
                    List.of(s, scratch.add(image.minus(t)), scratch.add(tag.minus(scratch.add(key.tag()))))));
            int[] bounds = Residues.filled(all.count(), 1);
            Arrays.fill(bounds, 0, s.count(), params.eta() + 1);
            NormCheck check = NormCheck.prepare(new SharedGates(engine), 1, bounds.length);
            if (engine.open(Opening.CHECK, check.allBelow(engine, all, bounds))[0] != 1) {
                throw failure();
            }
        }
    }

    static CheatingException failure() {
        return new CheatingException("the shares are not of a short secret that matches the public key");
    }
}
