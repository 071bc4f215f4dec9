package io.coseal.mpc.combiner;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.CoinToss;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.protocol.SharingCheck;
import io.coseal.mpc.protocol.WholeSecrets;
import io.coseal.wire.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A combiner key's new epoch. The combiner can compute the key anyway, so it is the dealer: it generates the key
 * as FIPS 204 does, or assembles and checks it, and deals fresh shares. It gives everyone a digest of each share,
 * which is what later lets it tell who signed with a wrong one. The nodes then run
 * the {@link SharingCheck} among themselves.
 */
public final class KeyDealing {
    private KeyDealing() {}

    /** @param own present exactly at the dealers */
    public static Reshare.Result join(Links links, CombinerTask.Deal order, Optional<KeyShare> own) {
        CombinerLink combiner = new CombinerLink(links);
        ParameterSet params = order.params();
        byte[] id = combiner.convene(order);
        own.ifPresent(share -> {
            combiner.send(Step.ANNOUNCEMENT, share.publicKey().encodeInFull());
            combiner.sendSecret(Step.DEAL, share.encode());
        });

        FullPublicKey publicKey = FullPublicKey.decodeInFull(
                params, combiner.receive(Step.ANNOUNCEMENT, FullPublicKey.fullLength(params)));
        List<Bytes> digests = order.holders().stream()
                .map(holder -> Bytes.of(combiner.receive(Step.ECHO, LabelledHash.BYTES)))
                .toList();
        if (own.filter(share -> !Arrays.equals(share.publicKey().encodeInFull(), publicKey.encodeInFull()))
                .isPresent()) {
            throw new CheatingException("the combiner announced another public key");
        }
        LabelledHash announced = LabelledHash.of("dealing").with(id).with(publicKey.encodeInFull());
        digests.forEach(digest -> announced.with(digest.toArray()));
        int place = order.holders().indexOf(links.self());
        Optional<int[]> oldPads = own.map(any -> combiner.receiveResidues(Step.DEAL, SharingCheck.PADS));
        Optional<KeyShare> share = place < 0
                ? Optional.empty()
                : Optional.of(new KeyShare(publicKey, combiner.receiveResidues(Step.DEAL, SharedKey.length(params))));
        try {
            if (share.filter(dealt -> !digestOf(links.self(), dealt).equals(digests.get(place)))
                    .isPresent()) {
                throw new CheatingException("the combiner dealt a share that does not match its digest");
            }
            Optional<int[]> newPads = share.map(any -> combiner.receiveResidues(Step.DEAL, SharingCheck.PADS));
            MessageRounds everyone = new MessageRounds(links, order.nodes());
            everyone.echo("announcements", announced);
            byte[] coin = CoinToss.run(everyone, id);
            check(
                    everyone,
                    order,
                    own.map(old -> combinations(old, oldPads.orElseThrow(), coin)),
                    share.map(dealt -> combinations(dealt, newPads.orElseThrow(), coin)));
            return new Reshare.Result(share, id, digests);
        } catch (RuntimeException e) {
            share.ifPresent(KeyShare::wipe);
            throw e;
        }
    }

    /** The combiner has no part in this, so it cannot make the nodes give up good shares for bad ones. */
    private static void check(
            MessageRounds everyone, CombinerTask.Deal order, Optional<int[]> ofOld, Optional<int[]> ofNew) {
        NodeSet dealers = new NodeSet(order.dealers());
        NodeSet holders = new NodeSet(order.holders());
        ofOld.ifPresent(own -> holders.without(everyone.self())
                .forEach(holder -> everyone.send(holder, Opening.CHECK, Packing.bytes(own))));
        ofNew.ifPresent(own -> {
            List<int[]> old = dealers.ids().stream()
                    .map(dealer -> dealer == everyone.self()
                            ? ofOld.orElseThrow()
                            : Packing.residues(
                                    everyone.receive(dealer, Opening.CHECK, SharingCheck.PADS * Packing.RESIDUE_BYTES)))
                    .toList();
            SharingCheck.run(
                    everyone.among(holders),
                    order.tolerance(),
                    own,
                    old.isEmpty() ? Optional.empty() : Optional.of(Shamir.interpolate(dealers, old, 0)));
        });
    }

    /** Wipes the pads. */
    private static int[] combinations(KeyShare share, int[] pads, byte[] coin) {
        int[] padded = org.bouncycastle.util.Arrays.concatenate(share.values(), pads);
        int[] combinations = SharingCheck.combinations(padded, coin);
        Arrays.fill(padded, 0);
        Arrays.fill(pads, 0);
        return combinations;
    }

    static void serve(SignerLinks nodeLinks, CombinerTask.Deal order) {
        NodeSet holders = new NodeSet(order.holders());
        List<KeyShare> shares;
        try (WholeSecrets secrets = order.dealers().isEmpty() ? generate(order.params()) : collect(nodeLinks, order)) {
            shares = secrets.deal(order.tolerance(), holders);
        }
        Prg random = Prg.fresh();
        int[] pads = random.residues(SharingCheck.PADS);
        random.wipe();
        try {
            nodeLinks.announce(Step.ANNOUNCEMENT, shares.get(0).publicKey().encodeInFull());
            holders.forEach(holder -> nodeLinks.announce(
                    Step.ECHO,
                    digestOf(holder, shares.get(holders.indexOf(holder))).toArray()));
            dealPads(nodeLinks, pads, order.dealers().size() - 1, new NodeSet(order.dealers()));
            holders.forEach(holder -> nodeLinks.sendSecret(
                    holder, Step.DEAL, shares.get(holders.indexOf(holder)).encode()));
            dealPads(nodeLinks, pads, order.tolerance(), holders);
        } finally {
            shares.forEach(KeyShare::wipe);
            Arrays.fill(pads, 0);
        }
    }

    private static void dealPads(SignerLinks nodeLinks, int[] pads, int degree, NodeSet nodes) {
        List<int[]> shares = Shamir.deal(pads, degree, nodes);
        nodes.forEach(node -> nodeLinks.sendSecret(node, Step.DEAL, Packing.bytes(shares.get(nodes.indexOf(node)))));
        shares.forEach(share -> Arrays.fill(share, 0));
    }

    static Bytes digestOf(int holder, KeyShare share) {
        byte[] plain = share.encode();
        Bytes digest =
                Bytes.of(LabelledHash.of("share").with(holder).with(plain).digest());
        Arrays.fill(plain, (byte) 0);
        return digest;
    }

    private static WholeSecrets generate(ParameterSet params) {
        byte[] seed = Prg.freshBytes(WholeKey.SEED_BYTES);
        WholeKey key = WholeKey.fromSeed(params, seed);
        WholeSecrets secrets = WholeSecrets.of(key);
        key.wipe();
        Arrays.fill(seed, (byte) 0);
        return secrets;
    }

    private static WholeSecrets collect(SignerLinks nodeLinks, CombinerTask.Deal order) {
        NodeSet dealers = new NodeSet(order.dealers());
        ParameterSet params = order.params();
        List<byte[]> publicKeys = dealers.ids().stream()
                .map(dealer -> nodeLinks.receive(dealer, Step.ANNOUNCEMENT, FullPublicKey.fullLength(params)))
                .toList();
        SignerLinks.requireSame(publicKeys, publicKeys.get(0), "the public key");
        FullPublicKey publicKey = FullPublicKey.decodeInFull(params, publicKeys.get(0));
        List<KeyShare> shares = new ArrayList<>();
        try {
            dealers.forEach(dealer -> shares.add(
                    new KeyShare(publicKey, nodeLinks.receiveResidues(dealer, Step.DEAL, SharedKey.length(params)))));
            for (int i = 0; i < Math.min(shares.size(), order.shareDigests().size()); i++) {
                if (!digestOf(dealers.get(i), shares.get(i))
                        .equals(order.shareDigests().get(i))) {
                    throw SignerLinks.named(dealers.get(i), "used a wrong share of the key");
                }
            }
            return WholeSecrets.assemble(dealers, shares);
        } finally {
            shares.forEach(KeyShare::wipe);
        }
    }
}
