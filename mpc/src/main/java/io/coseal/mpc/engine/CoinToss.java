package io.coseal.mpc.engine;

import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Step;
import java.security.MessageDigest;
import java.util.List;

/** A public coin by commit and reveal, for parties that share no engine. */
public final class CoinToss {
    private CoinToss() {}

    /** @param runId fresh for this run, and the same at every honest party */
    public static byte[] run(Conversation conversation, byte[] runId) {
        byte[] own = Generator.freshBytes(Binding.BYTES);
        List<byte[]> commitments = conversation.exchange(Step.COIN_COMMITMENT, commit(runId, conversation.self(), own));
        Binding seen = Binding.of("coin commitments");
        commitments.forEach(seen::with);
        conversation.echo("commitments", seen);

        List<byte[]> reveals = conversation.exchange(Step.COIN_REVEAL, own);
        Binding coin = Binding.of("coin").with(runId);
        for (int i = 0; i < reveals.size(); i++) {
            int author = conversation.members().get(i);
            if (!MessageDigest.isEqual(commitments.get(i), commit(runId, author, reveals.get(i)))) {
                throw new CheatingException("node " + author + " revealed a coin that it had not committed to");
            }
            coin.with(reveals.get(i));
        }
        return coin.digest();
    }

    private static byte[] commit(byte[] runId, int author, byte[] value) {
        return Binding.of("coin commitment")
                .with(runId)
                .with(author)
                .with(value)
                .digest();
    }
}
