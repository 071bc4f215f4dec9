package io.coseal.mpc.threshold;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.OpeningObserver;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import java.util.function.Supplier;

/** One lane's openings, under its MAC check. The engine and its source of preprocessing share it. */
public final class CheckedOpener {
    private final MessageRounds rounds;
    private final MacCheck check;
    private OpeningObserver observer = OpeningObserver.NONE;

    CheckedOpener(MessageRounds rounds, MacCheck check) {
        this.rounds = rounds;
        this.check = check;
    }

    public int[] open(Opening kind, Shares shares) {
        return checked(kind, () -> {
            int[] values = sum(kind, shares.planes()[0]);
            check.note(values, shares.planes());
            return values;
        });
    }

    public long[] open(Opening kind, Bits bits) {
        return checked(kind, () -> {
            long[] words = new long[bits.words()];
            rounds.exchange(kind, Packing.bytes(bits.planes()[0]))
                    .forEach(share -> WordArrays.xorInto(words, Packing.words(share)));
            check.note(words, bits.planes());
            observer.opened(kind, words);
            return words;
        });
    }

    /** Adds up masked inputs, which have no MACs. The next check shows only that all got the same sum. */
    int[] sumOfInputs(int[] part) {
        int[] sum = sum(Opening.MASKED, part);
        check.note(Packing.bytes(sum));
        return sum;
    }

    void settle() {
        check.run();
    }

    void observe(OpeningObserver next) {
        observer = next;
    }

    private <T> T checked(Opening kind, Supplier<T> opening) {
        return kind == Opening.MASKED ? opening.get() : check.around(opening);
    }

    private int[] sum(Opening kind, int[] part) {
        int[] sum = new int[part.length];
        rounds.exchange(kind, Packing.bytes(part)).forEach(share -> Residues.addInto(sum, 1, Packing.residues(share)));
        observer.opened(kind, sum);
        return sum;
    }
}
