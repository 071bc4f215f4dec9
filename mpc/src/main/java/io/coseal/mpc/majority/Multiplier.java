package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Bits;
import io.coseal.mpc.engine.Lanes;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Triples;
import io.coseal.mpc.engine.ZeroParts;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Step;
import java.util.Arrays;

/**
 * Makes unverified triples, by Damgård and Nielsen's degree reduction. All that a cheater can do here
 * is to flip bits of c that it chooses, without knowing a or b.
 */
final class Multiplier {
    private final Conversation conversation;
    private final BinaryField field;
    private final Randomness random;
    private final ZeroParts zeros;
    private final int weight;

    Multiplier(Conversation conversation, BinaryField field, Randomness random, ZeroParts zeros) {
        this.conversation = conversation;
        this.field = field;
        this.random = random;
        this.zeros = zeros;
        this.weight = field.lagrange(field.pointsOf(conversation.members()), field.pointOf(conversation.self()), 0);
    }

    /** @param echo takes in all that the kings announced, for the caller to compare */
    Triples triples(int words, Binding echo) {
        Bits a = random.bits(words);
        Bits b = random.bits(words);
        Bits r = random.bits(words);

        // The 2t + 1 weighted shares add up to a·b + r, a bit, so plane 0 of each is all that counts.
        long[] part = zeros.words(words);
        field.addProductInto(part, weight, a.planes(), b.planes());
        field.addInto(new long[][] {part}, weight, r.planes());

        Lanes.xorInto(r.planes()[0], sumThroughKings(part, echo));
        return new Triples(a, b, r);
    }

    /** Each member is king for an equal stretch of the words. */
    private long[] sumThroughKings(long[] part, Binding echo) {
        for (int king : conversation.peers()) {
            conversation.send(king, Step.PRODUCT_SHARES, Packing.bytes(stretch(part, king)));
        }
        long[] own = stretch(part, conversation.self());
        for (int peer : conversation.peers()) {
            byte[] received = conversation.receive(peer, Step.PRODUCT_SHARES, own.length * Long.BYTES);
            Lanes.xorInto(own, Packing.words(received));
        }
        byte[] announced = Packing.bytes(own);
        conversation.peers().forEach(peer -> conversation.send(peer, Step.PRODUCTS, announced));

        for (int king : conversation.members()) {
            int start = start(part, king, 0);
            int length = start(part, king, 1) - start;
            byte[] sums = king == conversation.self()
                    ? announced
                    : conversation.receive(king, Step.PRODUCTS, length * Long.BYTES);
            echo.with(sums);
            Packing.view(sums).get(part, start, length);
        }
        return part;
    }

    private long[] stretch(long[] words, int king) {
        return Arrays.copyOfRange(words, start(words, king, 0), start(words, king, 1));
    }

    private int start(long[] words, int king, int ahead) {
        Members members = conversation.members();
        return words.length * (members.indexOf(king) + ahead) / members.size();
    }
}
