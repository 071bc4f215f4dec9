package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.FieldTriples;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.engine.ZeroSharing;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import java.util.Arrays;

/**
 * Makes verified products mod q. A cheater can only add errors of its choice to them. Each kept product is
 * checked against three more with the same b, under coins drawn afterwards: q^-3 ≈ 2^-69.
 */
final class FieldTripleFactory {
    private static final int SACRIFICES = 3;

    private final Engine engine;
    private final MessageRounds rounds;
    private final RandomSharings random;
    private final ZeroSharing zeros;

    FieldTripleFactory(Engine engine, MessageRounds rounds, RandomSharings random, ZeroSharing zeros) {
        this.engine = engine;
        this.rounds = rounds;
        this.random = random;
        this.zeros = zeros;
    }

    FieldTriples make(int count) {
        Shares a = random.residues((1 + SACRIFICES) * count);
        Shares b = random.residues(count);
        Shares c = multiply(a, b.repeated(1 + SACRIFICES));
        FieldTriples kept = new FieldTriples(a.slice(0, count), b, c.slice(0, count));

        int[] coins = new Prg(LabelledHash.of("product check").with(engine.coin())).residues(SACRIFICES * count);
        int[] masked = engine.open(
                Opening.SACRIFICE, kept.a().repeated(SACRIFICES).times(coins).minus(a.slice(count, coins.length)));
        Shares errors = kept.c()
                .repeated(SACRIFICES)
                .times(coins)
                .minus(c.slice(count, coins.length))
                .minus(b.repeated(SACRIFICES).times(masked));
        a.wipe();
        c.wipe();
        if (Arrays.stream(engine.open(Opening.CHECK, errors)).anyMatch(error -> error != 0)) {
            throw new CheatingException("a product mod q is wrong");
        }
        return kept;
    }

    /** The 2t + 1 weighted local products add up to x·y. The parties open x·y + r, in parts that a sharing of zero hides. */
    private Shares multiply(Shares x, Shares y) {
        Shares r = random.residues(x.count());
        int[] part = zeros.residues(x.count());
        Residues.addInto(
                part,
                Shamir.lagrange(rounds.members(), rounds.self(), 0),
                x.times(y.planes()[0]).plus(r).planes()[0]);
        int[] sum = new int[part.length];
        rounds.exchange(Step.PRODUCT_SHARES, Packing.bytes(part))
                .forEach(each -> Residues.addInto(sum, 1, Packing.residues(each)));
        rounds.echo("products", LabelledHash.of("products mod q").with(Packing.bytes(sum)));
        return engine.constant(sum).minus(r);
    }
}
