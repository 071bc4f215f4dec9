package io.coseal.mpc.protocol;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.Optional;
import java.util.function.Function;

/** Who learns an accepted attempt's z, and with it the signature. */
final class SignatureRelease {
    /** What the server of a client's key gets in place of the signature. */
    private static final byte[] WITHHELD = {};

    /** A hint fails about one time in fifty, so this many in a row are no accident: 2^-67. */
    private static final int MOST_FAILURES = 12;

    private final Engine engine;
    private final MessageRounds rounds;
    private final boolean toClientOnly;
    private int failures;

    SignatureRelease(Engine engine, MessageRounds rounds, boolean toClientOnly) {
        this.engine = engine;
        this.rounds = rounds;
        this.toClientOnly = toClientOnly;
    }

    Engine engine() {
        return engine;
    }

    MessageRounds conversation() {
        return rounds;
    }

    /** @param complete makes the signature from z, or nothing if its hint fails */
    Optional<byte[]> open(Shares z, Function<int[], Optional<byte[]>> complete) {
        if (!toClientOnly) {
            return complete.apply(engine.open(Opening.RESPONSE, z));
        }
        // Duolithium, §5.2. The client, who has the lowest id, puts in a pad that only it knows.
        NodeSet members = rounds.members();
        boolean client = members.indexOf(rounds.self()) == 0;
        int[] pad = client ? Prg.fresh().residues(z.count()) : new int[z.count()];
        int[] padded = engine.open(Opening.RESPONSE, z.plus(engine.load(pad)));
        Optional<byte[]> own = client
                ? complete.apply(Residues.plus(padded, Field.Q - Shamir.lagrange(members, rounds.self(), 0), pad))
                : Optional.of(WITHHELD);
        boolean received = rounds.exchange(Step.RECEIPT, new byte[] {(byte) (own.isPresent() ? 1 : 0)})
                        .get(0)[0]
                == 1;
        failures = received ? 0 : failures + 1;
        if (failures == MOST_FAILURES) {
            throw new CheatingException("the client does not get its signature, or denies that it does");
        }
        return received ? own : Optional.empty();
    }
}
