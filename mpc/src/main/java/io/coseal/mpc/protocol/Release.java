package io.coseal.mpc.protocol;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.Optional;
import java.util.function.Function;

/** Who learns an accepted attempt's z, and with it the signature. */
record Release(Engine engine, Conversation conversation, boolean toClientOnly) {
    /** What the server of a client's key gets in place of the signature. */
    static final byte[] WITHHELD = {};

    /**
     * @param complete makes the signature from z, or nothing if its hint fails
     */
    Optional<byte[]> open(Shares z, Function<int[], Optional<byte[]>> complete) {
        if (!toClientOnly) {
            return complete.apply(engine.open(Opening.RESPONSE, z));
        }
        // Duolithium, §5.2. The client, who has the lowest id, puts in a pad that only it knows.
        Members members = conversation.members();
        boolean client = members.indexOf(conversation.self()) == 0;
        int[] pad = client ? Generator.fresh().residues(z.count()) : new int[z.count()];
        int[] padded = engine.open(Opening.RESPONSE, z.plus(engine.load(pad)));
        Optional<byte[]> own = client
                ? complete.apply(Residues.plus(padded, Field.Q - Shamir.lagrange(members, conversation.self(), 0), pad))
                : Optional.of(WITHHELD);
        return conversation.exchange(Step.RECEIPT, new byte[] {(byte) (own.isPresent() ? 1 : 0)})
                                .get(0)[0]
                        == 1
                ? own
                : Optional.empty();
    }
}
