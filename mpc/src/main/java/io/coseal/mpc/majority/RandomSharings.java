package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Mask;
import io.coseal.mpc.engine.Shares;

/** A source of sharings of values that no t members know. */
interface RandomSharings {
    Shares residues(int count);

    Bits bits(int words);

    Mask mask(int words);

    void wipe();
}
