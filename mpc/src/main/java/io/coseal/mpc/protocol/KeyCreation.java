package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.majority.MajorityEngine;
import java.util.Optional;

/** Generates a key in a committee's first signing set, and spreads it to the whole committee. */
public final class KeyCreation {
    private KeyCreation() {}

    /** @param task what the administrators approved, which every member must have been shown */
    public static Reshare.Result run(Links links, Committee committee, ParameterSet params, byte[] task) {
        Members generators = committee.firstSigningSet();
        Reshare reshare = new Reshare(links, generators, committee, params);
        if (!generators.contains(links.self())) {
            return reshare.run(task, Optional.empty());
        }
        try (Engine engine = MajorityEngine.start(links, generators, task)) {
            SharedKey key = KeyGeneration.run(engine, params);
            try {
                return reshare.run(task, Optional.of(new Reshare.Source(engine, key)));
            } finally {
                key.secrets().wipe();
            }
        }
    }
}
