package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.WordArrays;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Opening;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToIntBiFunction;

/**
 * Has each member show its own padded check values to all. It sends each verifier a digest of their tags, plane by plane: Roy refuted the
 * lemma behind the check that mixes planes.
 */
record TagOpener(PairwiseRounds rounds, List<VerifierKeys> keys) {
    /**
     * Gives each peer's values.
     *
     * @param subject what they are, for the account of a failure
     */
    List<long[]> open(String subject, TaggedBits own) {
        List<Shown> shown = show(
                subject,
                Packing.bytes(own.values()),
                peer -> Packing.bytes(own.tags().get(peer).planes()));
        return rounds.forEachPeer(peer -> {
            long[] values = Packing.words(shown.get(peer).values);
            long[][] tags = own.keys().get(peer).copy().planes();
            Arrays.setAll(
                    tags,
                    plane -> WordArrays.xorMasked(
                            tags[plane], tags[plane], values, keys.get(peer).bit(plane)));
            verify(subject, peer, shown.get(peer), Packing.bytes(tags));
            return values;
        });
    }

    /** @param keyOfPlane a verifier's key for each plane */
    List<int[]> open(String subject, TaggedResidues own, ToIntBiFunction<VerifierKeys, Integer> keyOfPlane) {
        List<Shown> shown = show(
                subject,
                Packing.bytes(own.values()),
                peer -> Packing.bytes(own.tags().get(peer).planes()));
        return rounds.forEachPeer(peer -> {
            int[] values = Packing.residues(shown.get(peer).values);
            int[][] tags = own.keys().get(peer).map(int[]::clone).planes();
            for (int plane = 0; plane < tags.length; plane++) {
                int key = keyOfPlane.applyAsInt(keys.get(peer), plane);
                for (int i = 0; i < values.length; i++) {
                    tags[plane][i] = Field.subtract(tags[plane][i], Field.multiply(key, values[i]));
                }
            }
            verify(subject, peer, shown.get(peer), Packing.bytes(tags));
            return values;
        });
    }

    /** @param pair names the step, the holder and the verifier */
    @SuppressWarnings("ArrayRecordComponent")
    private record Shown(byte[] pair, byte[] values, byte[] digest) {}

    private List<Shown> show(String subject, byte[] values, IntFunction<byte[]> tags) {
        byte[] step = rounds.nextName();
        List<byte[]> bodies = rounds.swap(
                Opening.CHECK,
                peer -> ByteArrays.join(List.of(values, digest(rounds.asHolder(step, peer), tags.apply(peer)))));
        List<Shown> shown = rounds.forEachPeer(peer -> new Shown(
                rounds.asVerifier(step, peer),
                Arrays.copyOf(bodies.get(peer), values.length),
                Arrays.copyOfRange(bodies.get(peer), values.length, bodies.get(peer).length)));
        rounds.echo(subject, values, shown.stream().map(Shown::values).toList());
        return shown;
    }

    private void verify(String subject, int peer, Shown shown, byte[] tags) {
        if (!MessageDigest.isEqual(shown.digest, digest(shown.pair, tags))) {
            throw rounds.cheated(peer, "sent " + subject + " that do not fit their tags");
        }
    }

    private static byte[] digest(byte[] pair, byte[] tags) {
        return LabelledHash.of("tags").with(pair).with(tags).digest();
    }
}
