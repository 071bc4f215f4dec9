package io.coseal.mpc.custody;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.protocol.SharingCheck;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * New shares for custodians who are not online.
 *
 * <p>The nodes evaluate a fresh polynomial on their authenticated shares, and each encrypts its part of every
 * custodian's point. A coin then picks three padded combinations of each point, which the nodes open under their
 * MAC check. A node that encrypted anything else fails those at that custodian, but with q^-3 ≈ 2^-69.
 *
 * @param parts one for each node
 * @param checks three values for each custodian
 */
public record ShareHandover(Bytes fullPublicKey, List<Part> parts, Bytes coin, Bytes checks) {
    private static final int CHECKS = SharingCheck.PADS;

    /** @param parcels one for each custodian */
    public record Part(List<KemEnvelope> parcels) {}

    /** @param inboxes in the custodians' order */
    public static ShareHandover deal(
            Engine engine, MessageRounds nodes, SharedKey key, int threshold, List<Bytes> inboxes, Bytes sitting) {
        try (WipeScope scratch = new WipeScope()) {
            Shares padded =
                    scratch.add(Shares.concat(List.of(key.secrets(), scratch.add(engine.randomShares(CHECKS)))));
            List<Shares> coefficients = Stream.concat(
                            Stream.generate(() -> scratch.add(engine.randomShares(padded.count())))
                                    .limit(threshold - 1L),
                            Stream.of(padded))
                    .toList();
            List<Shares> points = IntStream.rangeClosed(1, inboxes.size())
                    .mapToObj(x -> coefficients.stream()
                            .reduce((sum, next) ->
                                    scratch.add(scratch.add(sum.times(x)).plus(next)))
                            .orElseThrow())
                    .toList();
            IntFunction<KemEnvelope> parcel = i -> KemEnvelope.of(
                    inboxes.get(i), scratch.add(engine.unload(points.get(i))), binding(sitting, i + 1, nodes.self()));
            Part own =
                    new Part(IntStream.range(0, inboxes.size()).mapToObj(parcel).toList());
            List<Part> parts = nodes.exchange(Step.DEAL, Json.bytes(own)).stream()
                    .map(json -> Json.read(json, Part.class))
                    .toList();
            byte[] coin = engine.coin();
            int[] checks = engine.open(
                    Opening.CHECK,
                    Shares.concat(points.stream()
                            .map(point -> point.map(plane -> SharingCheck.combinations(plane, coin)))
                            .toList()));
            return new ShareHandover(
                    Bytes.of(key.publicKey().encodeInFull()), parts, Bytes.of(coin), Bytes.of(Packing.bytes(checks)));
        }
    }

    /** The epoch's record names this as its transcript. */
    public Bytes digest() {
        return Bytes.digestOf(Json.bytes(this));
    }

    public FullPublicKey publicKey(ParameterSet params) {
        return FullPublicKey.decodeInFull(params, fullPublicKey.toArray());
    }

    /** One custodian's share, unless a node dealt it wrongly. */
    public Optional<KeyShare> collect(
            KemEnvelope.Opener inbox, int point, Bytes sitting, NodeSet nodes, ParameterSet params) {
        int length = SharedKey.length(params);
        try (WipeScope scratch = new WipeScope()) {
            List<int[]> halves = IntStream.range(0, nodes.size())
                    .boxed()
                    .flatMap(i -> parts.get(i).parcels.stream()
                            .skip(point - 1L)
                            .limit(1)
                            .flatMap(
                                    parcel -> inbox
                                            .openResidues(
                                                    parcel, binding(sitting, point, nodes.get(i)), length + CHECKS)
                                            .stream()))
                    .map(scratch::add)
                    .toList();
            if (halves.size() < nodes.size()) {
                return Optional.empty();
            }
            int[] padded = scratch.add(Shamir.interpolate(nodes, halves, 0));
            int[] expected =
                    Arrays.copyOfRange(Packing.residues(checks.toArray()), (point - 1) * CHECKS, point * CHECKS);
            return Arrays.equals(SharingCheck.combinations(padded, coin.toArray()), expected)
                    ? Optional.of(new KeyShare(publicKey(params), Arrays.copyOf(padded, length)))
                    : Optional.empty();
        }
    }

    private static byte[] binding(Bytes sitting, int point, int node) {
        return LabelledHash.of("handover")
                .with(sitting.toArray())
                .with(point)
                .with(node)
                .digest();
    }
}
