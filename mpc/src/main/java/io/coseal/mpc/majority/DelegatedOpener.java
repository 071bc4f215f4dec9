package io.coseal.mpc.majority;

import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.Opening;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Opens shares in two checked rounds, at a cost for each party that does not grow with the set: Damgård and
 * Nielsen's reconstruction, as Quorus uses it (§5.1).
 *
 * <p>The vector is cut into t + 1 stretches, which are extended to a Reed–Solomon codeword with one for each
 * member. Each member is king of its own, and announces it. The t + 1 honest shares fix what a king finds, and
 * the t + 1 honest kings fix the codeword, so any lie breaks one of the two.
 */
final class DelegatedOpener<V> {
    private final MessageRounds rounds;
    private final VectorField<V> field;
    private final DegreeCheck<V> polynomials;

    DelegatedOpener(MessageRounds rounds, VectorField<V> field) {
        this.rounds = rounds;
        this.field = field;
        polynomials = new DegreeCheck<>(field, rounds.members());
    }

    V open(Opening kind, V share) {
        int stretches = rounds.members().size() / 2 + 1;
        int length = (field.length(share) + stretches - 1) / stretches;
        List<V> codeword = polynomials.extended(IntStream.range(0, stretches)
                .mapToObj(i -> field.stretch(share, i * length, length))
                .toList());
        V own = polynomials.secret(
                kind,
                decoded(rounds.scatter(
                        kind, codeword.stream().map(field::encode).toList())));
        List<V> announced = polynomials.checked(kind, decoded(rounds.exchange(kind, field.encode(own))));
        return field.stretch(field.join(announced), 0, field.length(share));
    }

    private List<V> decoded(List<byte[]> received) {
        return received.stream().map(field::decode).toList();
    }
}
