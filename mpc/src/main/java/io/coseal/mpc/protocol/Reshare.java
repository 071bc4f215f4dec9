package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.core.WipeScope;
import io.coseal.mpc.engine.CoinToss;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.engine.Residues;
import io.coseal.mpc.engine.Shamir;
import io.coseal.mpc.engine.Shares;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Moves a key from a signing set, the dealers, onto fresh polynomials held by a committee.
 *
 * <p>Each dealer shares out its own weighted share, and each holder adds up what it gets. A coin then
 * picks three combinations of all the values, K among them, each masked by a pad that was dealt along
 * with them. The holders' shares of these must lie on one polynomial, and give what the dealers' old
 * shares give. A wrong deal passes with probability q^-3 ≈ 2^-69.
 */
public final class Reshare {

    /** A dealer's engine, and the key inside it. */
    public record Source(Engine engine, SharedKey key) {}

    /**
     * @param share empty at a dealer that is not in the new committee
     * @param transcript the same at every honest party, and different in every run
     * @param shareDigests under a combiner, one for each holder
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Result(Optional<KeyShare> share, byte[] transcript, List<Bytes> shareDigests) {}

    private final Links links;
    private final MessageRounds everyone;
    private final NodeSet dealers;
    private final Committee committee;
    private final ParameterSet params;
    private final boolean holder;

    public Reshare(Links links, NodeSet dealers, Committee committee, ParameterSet params) {
        this.links = links;
        this.everyone = new MessageRounds(links, dealers.union(committee.members()));
        this.dealers = dealers;
        this.committee = committee;
        this.params = params;
        this.holder = committee.members().contains(links.self());
    }

    /** @param source gives the key inside a dealer's engine, and is not called at other parties */
    public static Result from(
            Links links,
            Committee dealers,
            Committee committee,
            ParameterSet params,
            byte[] task,
            Function<Engine, SharedKey> source) {
        Reshare reshare = new Reshare(links, dealers.members(), committee, params);
        if (!dealers.members().contains(links.self())) {
            return reshare.run(task, Optional.empty());
        }
        try (Engine engine = dealers.group(links, task).only(links)) {
            SharedKey key = source.apply(engine);
            try {
                return reshare.run(task, Optional.of(new Source(engine, key)));
            } finally {
                key.secrets().wipe();
            }
        }
    }

    /** @param source present exactly at the dealers */
    public Result run(byte[] task, Optional<Source> source) {
        byte[] runId = runId(task);
        FullPublicKey publicKey = announce(source);
        try (WipeScope scratch = new WipeScope()) {
            Optional<Shares> padded = source.map(dealer -> scratch.add(Shares.concat(
                    List.of(dealer.key.secrets(), scratch.add(dealer.engine.randomShares(SharingCheck.PADS))))));
            int[] share = deal(
                    padded.map(values -> scratch.add(source.orElseThrow().engine.unload(values))), scratch);
            byte[] coin = CoinToss.run(everyone, runId);
            Optional<int[]> opened = padded.map(values -> source.orElseThrow()
                    .engine
                    .open(Opening.CHECK, values.map(plane -> SharingCheck.combinations(plane, coin))));
            int[] expected = Packing.residues(fromDealers(
                    Opening.CHECK,
                    opened.map(Packing::bytes),
                    SharingCheck.PADS * Packing.RESIDUE_BYTES,
                    "check values"));
            byte[] transcript = LabelledHash.of("reshare")
                    .with(runId)
                    .with(publicKey.encodeInFull())
                    .with(coin)
                    .with(Packing.bytes(expected))
                    .digest();
            if (!holder) {
                return new Result(Optional.empty(), transcript, List.of());
            }
            MessageRounds holders = everyone.among(committee.members());
            SharingCheck.run(
                    holders, committee.tolerance(), SharingCheck.combinations(share, coin), Optional.of(expected));
            KeyShare result = new KeyShare(publicKey, Arrays.copyOf(share, SharedKey.length(params)));
            try {
                checkKey(result, transcript);
            } catch (RuntimeException e) {
                result.wipe();
                throw e;
            }
            return new Result(Optional.of(result), transcript, List.of());
        }
    }

    private byte[] runId(byte[] task) {
        Supplier<LabelledHash> plan = () -> LabelledHash.of("reshare plan")
                .with(task)
                .with(dealers)
                .with(committee.members())
                .with(committee.trust().toString())
                .with(committee.tolerance());
        everyone.agree("the key or its committee", plan.get());
        LabelledHash runId = plan.get();
        everyone.exchange(Step.SEEDS, Prg.freshBytes(LabelledHash.BYTES)).forEach(runId::with);
        byte[] id = runId.digest();
        everyone.echo("identifiers", LabelledHash.of("reshare id").with(id));
        return id;
    }

    private FullPublicKey announce(Optional<Source> source) {
        int length = FullPublicKey.fullLength(params);
        Optional<byte[]> own = source.map(dealer -> dealer.key.publicKey().encodeInFull());
        return FullPublicKey.decodeInFull(params, fromDealers(Step.ANNOUNCEMENT, own, length, "public keys"));
    }

    /** A value that all dealers know. One of them is honest, so it is right if they all send the same. */
    private byte[] fromDealers(Topic topic, Optional<byte[]> own, int length, String subject) {
        own.ifPresent(value -> everyone.peers().forEach(peer -> everyone.send(peer, topic, value)));
        List<byte[]> all = dealers.ids().stream()
                .map(dealer -> dealer == links.self() ? own.orElseThrow() : everyone.receive(dealer, topic, length))
                .toList();
        if (!all.stream().allMatch(value -> Arrays.equals(value, all.get(0)))) {
            throw new CheatingException("the dealers sent different " + subject);
        }
        return all.get(0);
    }

    private int[] deal(Optional<int[]> oldShare, WipeScope scratch) {
        int[] sum = scratch.add(new int[SharedKey.length(params) + SharingCheck.PADS]);
        NodeSet holders = committee.members();
        if (oldShare.isPresent()) {
            List<int[]> parts = Shamir.deal(oldShare.get(), committee.tolerance(), holders);
            parts.forEach(scratch::add);
            for (int i = 0; i < parts.size(); i++) {
                if (holders.get(i) == links.self()) {
                    addPart(sum, links.self(), parts.get(i));
                } else {
                    everyone.sendSecret(holders.get(i), Step.DEAL, Packing.bytes(parts.get(i)));
                }
            }
        }
        for (int dealer : holder ? dealers.without(links.self()) : NodeSet.of()) {
            byte[] part = scratch.add(everyone.receive(dealer, Step.DEAL, sum.length * Packing.RESIDUE_BYTES));
            addPart(sum, dealer, scratch.add(Packing.residues(part)));
        }
        return sum;
    }

    private void addPart(int[] sum, int dealer, int[] part) {
        Residues.addInto(sum, Shamir.lagrange(dealers, dealer, 0), part);
    }

    /** One signing set is enough: the honest holders share one polynomial, or are too few to hold the key by themselves. */
    private void checkKey(KeyShare share, byte[] transcript) {
        NodeSet checkers = committee.firstSigningSet();
        if (checkers.contains(links.self())) {
            try (Engine engine =
                    committee.firstSigners().group(links, transcript).only(links)) {
                // A provider could make this pass only for some keys, and so bias a new one.
                share.load(engine.checkingPreprocessing(), true).secrets().wipe();
            }
        }
        everyone.among(committee.members())
                .echo("transcripts", LabelledHash.of("done").with(transcript));
    }
}
