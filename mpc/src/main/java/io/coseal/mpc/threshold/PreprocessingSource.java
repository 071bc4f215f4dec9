package io.coseal.mpc.threshold;

import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;

/** One lane's supply of random values with MACs, each piece once. All members must draw the same pieces in the same order. */
public interface PreprocessingSource {
    interface Factory {
        /** @param groupId the same at all members, and to be kept from anyone else */
        Session open(MessageRounds members, Links links, byte[] groupId);
    }

    /** A group's supply, all under the same MAC keys. */
    interface Session extends Wipeable {
        String TEST_LANE = "MAC key test";

        /** This party's share of them, as a copy that the caller wipes. */
        MacKeys macKeys();

        /** Runs once, before any lane is given out. Dealt keys need no test. */
        default void testMacKeys(Links links, CheckedOpener opener) {}

        PreprocessingSource lane(Links links, String name, CheckedOpener opener);
    }

    /** A supply from a provider, which knows all that it deals. */
    interface Dealt extends PreprocessingSource {
        /** Random bits in both domains. */
        Mask dualBits(int words);

        /** Whether this party can still get more. */
        boolean isAvailable();
    }

    /** A supply that the members make together. */
    interface Joint extends PreprocessingSource {
        /** As {@link #mask}, but each member chooses its summand. The others learn nothing of it. */
        Mask withSummand(int[] own);
    }

    Bits bits(int words);

    Shares residues(int count);

    Triples triples(int words);

    FieldTriples products(int count);

    Mask mask(int words);

    /** Wipes what is left, and ends the session. */
    void close();
}
