package io.coseal.mpc.engine;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Step;
import java.security.MessageDigest;
import java.util.List;

/** A public coin by commit and reveal, for parties that share no engine. */
public final class CoinToss {
    private CoinToss() {}

    /** @param runId fresh for this run, and the same at every honest party */
    public static byte[] run(MessageRounds rounds, byte[] runId) {
        byte[] own = Prg.freshBytes(LabelledHash.BYTES);
        List<byte[]> commitments = rounds.exchange(Step.COIN_COMMITMENT, commit(runId, rounds.self(), own));
        LabelledHash seen = LabelledHash.of("coin commitments");
        commitments.forEach(seen::with);
        rounds.echo("commitments", seen);

        List<byte[]> reveals = rounds.exchange(Step.COIN_REVEAL, own);
        LabelledHash coin = LabelledHash.of("coin").with(runId);
        for (int i = 0; i < reveals.size(); i++) {
            int author = rounds.members().get(i);
            if (!MessageDigest.isEqual(commitments.get(i), commit(runId, author, reveals.get(i)))) {
                throw new CheatingException("node " + author + " revealed a coin that it had not committed to");
            }
            coin.with(reveals.get(i));
        }
        return coin.digest();
    }

    private static byte[] commit(byte[] runId, int author, byte[] value) {
        return LabelledHash.of("coin commitment")
                .with(runId)
                .with(author)
                .with(value)
                .digest();
    }
}
