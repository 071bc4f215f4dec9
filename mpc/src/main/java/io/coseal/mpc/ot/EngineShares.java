package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.core.Wipeable;
import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.threshold.MacKeys;
import java.util.Arrays;

/**
 * Turns tagged values into the engine's shares. A MAC plane is a member's own key times its own value, plus all K that it has, less all M.
 * Plane 0 gets a part of zero, so that an opening shows only the honest members' sum.
 */
record EngineShares(PairwiseRounds rounds, MacKeys macKeys, ZeroSharing zeros) implements Wipeable {
    /** Of the XOR of all members' bits, in their first words. */
    Bits ofSum(TaggedBits tagged, int words) {
        Bits share = ofOwn(tagged, words);
        tagged.keys().forEach(keys -> addMacs(share, keys));
        return rerandomised(share);
    }

    /** Of one member's bits alone, to which the others add zeros. */
    Bits ofMember(int member, TaggedBits tagged, int words) {
        if (member == rounds.self()) {
            return rerandomised(ofOwn(tagged, words));
        }
        Bits share = Bits.ofPlanes(WordArrays.zeros(1 + MacKeys.BIT_KEYS, words));
        addMacs(share, tagged.keys().get(rounds.peers().indexOf(member)));
        return rerandomised(share);
    }

    Shares ofSum(TaggedResidues tagged) {
        int[][] planes = macKeys.authenticate(tagged.values(), true);
        for (int peer = 0; peer < tagged.tags().size(); peer++) {
            for (int key = 0; key < MacKeys.RESIDUE_KEYS; key++) {
                Residues.addInto(planes[1 + key], 1, tagged.keys().get(peer).planes()[key]);
                Residues.addInto(
                        planes[1 + key], Field.Q - 1, tagged.tags().get(peer).planes()[key]);
            }
        }
        Residues.addInto(planes[0], 1, zeros.residues(planes[0].length));
        return Shares.ofPlanes(planes);
    }

    @Override
    public void wipe() {
        macKeys.wipe();
        zeros.wipe();
    }

    private Bits ofOwn(TaggedBits tagged, int words) {
        long[] own = Arrays.copyOf(tagged.values(), words);
        Bits share = Bits.ofPlanes(macKeys.authenticate(own, true));
        Arrays.fill(own, 0);
        tagged.tags().forEach(tags -> addMacs(share, tags));
        return share;
    }

    private Bits rerandomised(Bits share) {
        WordArrays.xorInto(share.planes()[0], zeros.words(share.words()));
        return share;
    }

    private static void addMacs(Bits share, Bits planes) {
        for (int key = 0; key < MacKeys.BIT_KEYS; key++) {
            WordArrays.xorInto(share.planes()[1 + key], planes.planes()[key]);
        }
    }
}
