package io.coseal.mpc.majority;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Opening;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens shares in two checked rounds, at a cost for each party that does not grow with the set: Damgård and
 * Nielsen's reconstruction, as Quorus uses it (§5.1).
 *
 * <p>The vector is cut into t + 1 stretches, which are extended to a Reed–Solomon codeword with one for each
 * member. Each member is king of its own, and announces it. The t + 1 honest shares fix what a king finds, and
 * the t + 1 honest kings fix the codeword, so any lie breaks one of the two.
 */
final class Kings<V> {
    private final Conversation conversation;
    private final VectorField<V> field;
    private final Interpolation<V> parity;
    private final Interpolation<V> secret;
    private final int stretches;

    Kings(Conversation conversation, VectorField<V> field) {
        this.conversation = conversation;
        this.field = field;
        Members members = conversation.members();
        stretches = members.size() / 2 + 1;
        parity = Interpolation.ofParity(field, members);
        secret = new Interpolation<>(field, field.pointsOf(members.first(stretches)), List.of(0));
    }

    V open(Opening kind, V share) {
        int length = (field.length(share) + stretches - 1) / stretches;
        List<V> codeword = new ArrayList<>();
        for (int i = 0; i < stretches; i++) {
            codeword.add(field.stretch(share, i * length, length));
        }
        codeword.addAll(parity.apply(codeword));

        List<V> shares = checked(
                kind,
                conversation.scatter(kind, codeword.stream().map(field::encode).toList()));
        List<V> announced = checked(
                kind,
                conversation.exchange(kind, field.encode(secret.apply(shares).get(0))));
        return field.stretch(field.join(announced.subList(0, stretches)), 0, field.length(share));
    }

    private List<V> checked(Opening kind, List<byte[]> received) {
        List<V> values = received.stream().map(field::decode).toList();
        List<V> expected = parity.apply(values);
        for (int i = 0; i < expected.size(); i++) {
            if (!field.same(expected.get(i), values.get(stretches + i))) {
                throw new CheatingException(
                        "in an opening of kind " + kind + ", the values do not lie on one polynomial");
            }
        }
        return values;
    }
}
