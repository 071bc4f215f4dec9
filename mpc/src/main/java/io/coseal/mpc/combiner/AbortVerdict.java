package io.coseal.mpc.combiner;

import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import java.util.List;

/** @param cheating false if the nodes were only asked to do different things */
record AbortVerdict(boolean cheating, List<Integer> culprits, String reason) {
    /** Room for a fault of each of 63 nodes. */
    private static final int LARGEST = 8 << 10;

    static AbortVerdict of(AbortException cause) {
        List<Integer> culprits =
                cause instanceof CheatingException cheat ? cheat.culprits().ids() : List.of();
        return new AbortVerdict(cause instanceof CheatingException, culprits, String.valueOf(cause.getMessage()));
    }

    /** Whatever the combiner sends, the run ends. */
    static AbortException read(byte[] body) {
        try {
            return body.length > LARGEST
                    ? malformed()
                    : Json.read(body, AbortVerdict.class).asException();
        } catch (CosealException e) {
            return malformed();
        }
    }

    private static AbortException malformed() {
        return new CheatingException("the combiner sent a malformed ruling");
    }

    private AbortException asException() {
        String said = "the combiner finds that " + Text.printable(reason);
        return cheating ? new CheatingException(said, new NodeSet(culprits)) : new DisagreementException(said);
    }
}
