package io.coseal.mpc.majority;

import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Shares out members' own vectors with degree t. The t members after a dealer draw their shares from the seed
 * that each has with it, so only the other t are sent theirs.
 *
 * <p>A deal needs no check of its degree: there are only t + 1 honest shares, and they always lie on one
 * polynomial.
 */
final class InputSharing<V> {
    private final MessageRounds rounds;
    private final VectorField<V> field;
    private final List<Prg> outgoing = new ArrayList<>();
    private final Map<Integer, Prg> incoming = new HashMap<>();
    private final List<Integer> recipients;
    private final Interpolation<V> polynomial;

    InputSharing(MessageRounds rounds, VectorField<V> field, Function<NodeSet, LabelledHash> seeds) {
        this.rounds = rounds;
        this.field = field;
        int self = rounds.self();
        int tolerance = rounds.members().size() / 2;

        // This member first, then those that it seeds, and then those that seed it.
        List<Integer> circle = new ArrayList<>(rounds.members().ids());
        Collections.rotate(circle, -circle.indexOf(self));
        List<Integer> seeded = circle.subList(1, tolerance + 1);
        recipients = circle.subList(tolerance + 1, circle.size());
        seeded.forEach(peer -> outgoing.add(new Prg(seeds.apply(NodeSet.of(self, peer)))));
        recipients.forEach(peer -> incoming.put(peer, new Prg(seeds.apply(NodeSet.of(self, peer)))));
        List<Integer> from =
                Stream.concat(Stream.of(0), field.pointsOf(seeded).stream()).toList();
        List<Integer> to = Stream.concat(Stream.of(self), recipients.stream()).toList();
        polynomial = new Interpolation<>(field, from, field.pointsOf(to));
    }

    /**
     * Gives this party's share of each dealer's vector.
     *
     * @param own called only at a dealer
     */
    List<V> from(NodeSet dealers, int length, Supplier<V> own) {
        Optional<V> kept = dealers.contains(rounds.self()) ? Optional.of(deal(own.get())) : Optional.empty();
        return dealers.ids().stream()
                .map(dealer -> dealer == rounds.self() ? kept.orElseThrow() : shareFrom(dealer, length))
                .toList();
    }

    void wipe() {
        outgoing.forEach(Prg::wipe);
        incoming.values().forEach(Prg::wipe);
    }

    private V deal(V secret) {
        List<V> shares = polynomial.apply(Stream.concat(
                        Stream.of(secret), outgoing.stream().map(stream -> field.random(stream, field.length(secret))))
                .toList());
        for (int i = 0; i < recipients.size(); i++) {
            rounds.send(recipients.get(i), Step.DEAL, field.encode(shares.get(i + 1)));
        }
        return shares.get(0);
    }

    private V shareFrom(int dealer, int length) {
        Prg stream = incoming.get(dealer);
        return stream == null
                ? field.decode(rounds.receive(dealer, Step.DEAL, field.encodedLength(length)))
                : field.random(stream, length);
    }
}
