package io.coseal.mpc.combiner;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WholeKey;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.protocol.SharedKey;
import io.coseal.mpc.protocol.WholeSecrets;
import io.coseal.wire.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A combiner key's new epoch. The combiner can compute the key anyway, so it is the dealer: it generates the key
 * as FIPS 204 does, or assembles and checks it, and deals fresh shares. It gives everyone a digest of each share,
 * which is what later lets it tell who signed with a wrong one.
 */
public final class KeyDealing {
    private KeyDealing() {}

    /** @param own present exactly at the dealers */
    public static Reshare.Result join(Links links, Summons.Deal order, Optional<KeyShare> own) {
        Spoke combiner = new Spoke(links);
        ParameterSet params = order.params();
        byte[] id = combiner.convene(order);
        own.ifPresent(share -> {
            combiner.send(Step.ANNOUNCEMENT, share.publicKey().encodeInFull());
            combiner.send(Step.DEAL, share.encode());
        });

        FullPublicKey publicKey = FullPublicKey.decodeInFull(
                params, combiner.receive(Step.ANNOUNCEMENT, FullPublicKey.fullLength(params)));
        List<Bytes> digests = order.holders().stream()
                .map(holder -> Bytes.of(combiner.receive(Step.ECHO, Binding.BYTES)))
                .toList();
        int place = order.holders().indexOf(links.self());
        if (place < 0) {
            return new Reshare.Result(Optional.empty(), id, digests);
        }
        byte[] dealt = combiner.receive(Step.DEAL, SharedKey.length(params) * Packing.RESIDUE_BYTES);
        KeyShare share = new KeyShare(publicKey, Packing.residues(dealt));
        Arrays.fill(dealt, (byte) 0);
        if (!digestOf(links.self(), share).equals(digests.get(place))) {
            throw new CheatingException("the combiner dealt a share that does not match its digest");
        }
        return new Reshare.Result(Optional.of(share), id, digests);
    }

    static void serve(Hub hub, Summons.Deal order) {
        Members holders = new Members(order.holders());
        List<KeyShare> shares;
        try (WholeSecrets secrets = order.dealers().isEmpty() ? generate(order.params()) : collect(hub, order)) {
            shares = secrets.deal(order.tolerance(), holders);
        }
        try {
            hub.announce(Step.ANNOUNCEMENT, shares.get(0).publicKey().encodeInFull());
            holders.forEach(holder -> hub.announce(
                    Step.ECHO,
                    digestOf(holder, shares.get(holders.indexOf(holder))).toArray()));
            holders.forEach(holder -> hub.send(
                    holder, Step.DEAL, shares.get(holders.indexOf(holder)).encode()));
        } finally {
            shares.forEach(KeyShare::wipe);
        }
    }

    static Bytes digestOf(int holder, KeyShare share) {
        byte[] plain = share.encode();
        Bytes digest = Bytes.of(Binding.of("share").with(holder).with(plain).digest());
        Arrays.fill(plain, (byte) 0);
        return digest;
    }

    private static WholeSecrets generate(ParameterSet params) {
        byte[] seed = Generator.freshBytes(WholeKey.SEED_BYTES);
        WholeKey key = WholeKey.fromSeed(params, seed);
        WholeSecrets secrets = WholeSecrets.of(key);
        key.wipe();
        Arrays.fill(seed, (byte) 0);
        return secrets;
    }

    private static WholeSecrets collect(Hub hub, Summons.Deal order) {
        Members dealers = new Members(order.dealers());
        ParameterSet params = order.params();
        List<byte[]> publicKeys = dealers.ids().stream()
                .map(dealer -> hub.receive(dealer, Step.ANNOUNCEMENT, FullPublicKey.fullLength(params)))
                .toList();
        Hub.requireSame(publicKeys, publicKeys.get(0), "the public key");
        FullPublicKey publicKey = FullPublicKey.decodeInFull(params, publicKeys.get(0));
        List<KeyShare> shares = new ArrayList<>();
        try {
            dealers.forEach(dealer -> shares.add(
                    new KeyShare(publicKey, hub.receiveResidues(dealer, Step.DEAL, SharedKey.length(params)))));
            for (int i = 0; i < Math.min(shares.size(), order.shareDigests().size()); i++) {
                if (!digestOf(dealers.get(i), shares.get(i))
                        .equals(order.shareDigests().get(i))) {
                    throw Hub.named(dealers.get(i), "used a wrong share of the key");
                }
            }
            return WholeSecrets.assemble(dealers, shares);
        } finally {
            shares.forEach(KeyShare::wipe);
        }
    }
}
