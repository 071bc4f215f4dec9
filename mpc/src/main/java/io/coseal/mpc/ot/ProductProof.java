package io.coseal.mpc.ot;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.threshold.MacKeys;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Has each member prove products of its own values to each peer: Yang, Sarkar, Weng and Wang, "QuickSilver". For each β, a false claim needs
 * weights that cancel it, or β to be one of two roots. So it passes with (3/q)^3 < 2^-64.
 */
final class ProductProof {
    private ProductProof() {}

    /** That u·v = s, value by value. */
    record Claim(TaggedResidues u, TaggedResidues v, TaggedResidues s) {}

    /** One for each verifier and each β. A pad that served twice would leak the values. */
    static int padsNeeded(PairwiseRounds rounds) {
        return rounds.members().size() * MacKeys.RESIDUE_KEYS;
    }

    static void run(OtLane lane, List<Claim> claims, TaggedResidues pads) {
        PairwiseRounds rounds = lane.rounds();
        Prg coin = rounds.coinStream();
        List<Weighted> weighted =
                claims.stream().map(claim -> Weighted.of(claim, coin)).toList();
        List<byte[]> proofs = rounds.swap(
                Step.PRODUCT_PROOF,
                peer -> Packing.bytes(IntStream.range(0, MacKeys.RESIDUE_KEYS)
                        .flatMap(key -> prove(
                                weighted, pads, padOf(rounds, rounds.peers().get(peer), key), peer, key))
                        .toArray()));
        for (int peer = 0; peer < proofs.size(); peer++) {
            int[] proof = Packing.residues(proofs.get(peer));
            int difference = 0;
            for (int key = 0; key < MacKeys.RESIDUE_KEYS; key++) {
                int beta = lane.keys().get(peer).residues()[key];
                int expected = pads.keys().get(peer).planes()[key][padOf(rounds, rounds.self(), key)];
                for (Weighted claim : weighted) {
                    expected = Field.add(expected, claim.atKey(peer, key, beta));
                }
                difference |= expected ^ Field.add(proof[2 * key], Field.multiply(beta, proof[2 * key + 1]));
            }
            if (difference != 0) {
                throw rounds.cheated(peer, "could not prove that its bits are bits, and its masks below q");
            }
        }
    }

    private static int padOf(PairwiseRounds rounds, int verifier, int key) {
        return rounds.members().indexOf(verifier) * MacKeys.RESIDUE_KEYS + key;
    }

    /** A0 and A1. */
    private static IntStream prove(List<Weighted> claims, TaggedResidues pads, int pad, int peer, int key) {
        int constant = pads.tags().get(peer).planes()[key][pad];
        int linear = pads.values()[pad];
        for (Weighted claim : claims) {
            constant = Field.add(constant, claim.constantTerm(peer, key));
            linear = Field.add(linear, claim.linearTerm(peer, key));
        }
        return IntStream.of(constant, linear);
    }

    /** @param weights χ, for each β */
    private record Weighted(TaggedResidues u, TaggedResidues v, TaggedResidues s, List<int[]> weights) {
        static Weighted of(Claim claim, Prg coin) {
            return new Weighted(
                    claim.u,
                    claim.v,
                    claim.s,
                    Stream.generate(() -> coin.residues(claim.u.values().length))
                            .limit(MacKeys.RESIDUE_KEYS)
                            .toList());
        }

        /** Σ χ·Mu·Mv. */
        int constantTerm(int peer, int key) {
            return sum(key, plane(u.tags(), peer, key), plane(v.tags(), peer, key));
        }

        /** Σ χ·(u·Mv + v·Mu − Ms). */
        int linearTerm(int peer, int key) {
            int cross = Field.add(
                    sum(key, u.values(), plane(v.tags(), peer, key)), sum(key, v.values(), plane(u.tags(), peer, key)));
            return Field.subtract(cross, Residues.dot(weights.get(key), plane(s.tags(), peer, key)));
        }

        /** Σ χ·(Ku·Kv − β·Ks). */
        int atKey(int peer, int key, int beta) {
            return Field.subtract(
                    sum(key, plane(u.keys(), peer, key), plane(v.keys(), peer, key)),
                    Field.multiply(beta, Residues.dot(weights.get(key), plane(s.keys(), peer, key))));
        }

        private int sum(int key, int[] x, int[] y) {
            int[] products = new int[x.length];
            for (int i = 0; i < products.length; i++) {
                products[i] = Field.multiply(x[i], y[i]);
            }
            return Residues.dot(weights.get(key), products);
        }

        private static int[] plane(List<Shares> byPeer, int peer, int key) {
            return byPeer.get(peer).planes()[key];
        }
    }
}
