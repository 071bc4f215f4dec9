package io.coseal.mpc.ot;

import io.coseal.core.WipeScope;
import io.coseal.core.Wipeable;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Step;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * All that a member has agreed with one peer, for the life of a group.
 *
 * @param holding the leaves of each digit of the peer's keys
 * @param verifying the leaves of each digit of its own
 * @param zeros the seed of their sharings of zero
 */
@SuppressWarnings("ArrayRecordComponent")
record PairSeeds(VerifierKeys keys, List<List<byte[]>> holding, List<List<byte[]>> verifying, byte[] zeros)
        implements Wipeable {
    private static final int TRANSFERS = VerifierKeys.DIGITS * SeedTree.LEVELS;

    /** Runs the base transfers and the trees with every peer, both ways at once. It takes the keys over. */
    static List<PairSeeds> agree(PairwiseRounds rounds, List<VerifierKeys> keys) {
        byte[] step = rounds.nextName();
        try (WipeScope scratch = new WipeScope()) {
            List<List<BaseTransfer.Receiver>> receivers = rounds.forEachPeer(peer -> each(
                    TRANSFERS,
                    i -> scratch.add(new BaseTransfer.Receiver(
                            name("base transfer", rounds.asVerifier(step, peer), i),
                            SeedTree.choice(keys.get(peer).digit(i / SeedTree.LEVELS), i % SeedTree.LEVELS)))));
            List<byte[]> offers =
                    rounds.swap(Step.TRANSFER_KEYS, peer -> joined(receivers.get(peer), BaseTransfer.Receiver::offer));

            List<List<BaseTransfer.Sent>> sent = rounds.forEachPeer(peer -> each(
                    TRANSFERS,
                    i -> BaseTransfer.send(
                            name("base transfer", rounds.asHolder(step, peer), i),
                            ByteArrays.part(offers.get(peer), i, BaseTransfer.OFFER_BYTES))));
            sent.forEach(
                    transfers -> transfers.forEach(transfer -> transfer.keys().forEach(scratch::add)));
            List<byte[]> replies =
                    rounds.swap(Step.TRANSFER_CIPHERTEXTS, peer -> joined(sent.get(peer), BaseTransfer.Sent::reply));
            List<List<byte[]>> chosen = rounds.forEachPeer(peer -> each(
                    TRANSFERS,
                    i -> scratch.add(receivers
                            .get(peer)
                            .get(i)
                            .key(ByteArrays.part(replies.get(peer), i, BaseTransfer.REPLY_BYTES)))));

            List<List<SeedTree.Dealt>> dealt = rounds.forEachPeer(peer -> each(
                    VerifierKeys.DIGITS,
                    digit -> SeedTree.deal(
                            name("tree", rounds.asHolder(step, peer), digit), ofDigit(sent.get(peer), digit))));
            List<byte[]> trees = rounds.swap(Step.SEED_TREES, peer -> joined(dealt.get(peer), SeedTree.Dealt::message));
            List<List<List<byte[]>>> rebuilt = rounds.forEachPeer(peer -> each(
                    VerifierKeys.DIGITS,
                    digit -> SeedTree.rebuild(
                            name("tree", rounds.asVerifier(step, peer), digit),
                            keys.get(peer).digit(digit),
                            ofDigit(chosen.get(peer), digit),
                            ByteArrays.part(trees.get(peer), digit, SeedTree.MESSAGE_BYTES))));

            List<byte[]> zeros = rounds.secretWithEachPeer();
            return rounds.forEachPeer(peer -> new PairSeeds(
                    keys.get(peer),
                    dealt.get(peer).stream().map(SeedTree.Dealt::seeds).toList(),
                    rebuilt.get(peer),
                    zeros.get(peer)));
        } catch (RuntimeException e) {
            keys.forEach(VerifierKeys::wipe);
            throw e;
        }
    }

    @Override
    public void wipe() {
        keys.wipe();
        Stream.of(holding, verifying)
                .flatMap(List::stream)
                .flatMap(List::stream)
                .forEach(seed -> Arrays.fill(seed, (byte) 0));
        Arrays.fill(zeros, (byte) 0);
    }

    private static byte[] name(String purpose, byte[] pair, int index) {
        return LabelledHash.of(purpose).with(pair).with(index).digest();
    }

    private static <T> List<T> each(int count, IntFunction<T> item) {
        return IntStream.range(0, count).mapToObj(item).toList();
    }

    private static <T> List<T> ofDigit(List<T> transfers, int digit) {
        return transfers.subList(digit * SeedTree.LEVELS, (digit + 1) * SeedTree.LEVELS);
    }

    private static <T> byte[] joined(List<T> items, Function<T, byte[]> bytes) {
        return ByteArrays.join(items.stream().map(bytes).toList());
    }
}
