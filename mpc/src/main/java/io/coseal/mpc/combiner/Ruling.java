package io.coseal.mpc.combiner;

import io.coseal.mpc.link.AbortException;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Members;
import io.coseal.wire.Text;
import java.util.List;

/** @param cheating false if the nodes were only asked to do different things */
record Ruling(boolean cheating, List<Integer> culprits, String reason) {
    static Ruling of(AbortException cause) {
        List<Integer> culprits =
                cause instanceof CheatingException cheat ? cheat.culprits().ids() : List.of();
        return new Ruling(cause instanceof CheatingException, culprits, String.valueOf(cause.getMessage()));
    }

    AbortException asException() {
        String said = "the combiner finds that " + Text.printable(reason);
        return cheating ? new CheatingException(said, new Members(culprits)) : new DisagreementException(said);
    }
}
