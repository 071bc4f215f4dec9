package io.coseal.mpc.bench;

import io.coseal.mpc.custody.SplitShare;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.EngineSigning;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.OneTimeSigner;
import io.coseal.wire.Bytes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** For each signature, T custodians split their shares, and two nodes run the key check and sign once. Nothing is done ahead. */
final class InProcessSittings extends InProcessSigner {

    private static final NodeSet NODES = NodeSet.upTo(2);

    private final BenchSetting setting;
    private final GroupPlan plan;
    private final List<KeyShare> lent;
    private final AtomicLong attemptsMade = new AtomicLong();
    private final AtomicLong attemptsSpent = new AtomicLong();

    InProcessSittings(BenchSetting setting, InProcessKey key) {
        super(setting.connect(NODES), key.publicKey());
        this.setting = setting;
        plan = setting.plan(new Committee(NODES, setting.committee().scheme(), 1));
        lent = key.shares().subList(0, setting.committee().signers());
    }

    @Override
    public byte[] sign(byte[] message) {
        byte[] mu = publicKey().mu(new byte[0], message);
        Bytes sitting = Bytes.of(mu);

        List<KemEnvelope.Opener> inboxes =
                parties.run(i -> new KemEnvelope.Opener(Prg.freshBytes(KemEnvelope.Opener.SEED_BYTES)));
        List<Bytes> keys = inboxes.stream().map(KemEnvelope.Opener::publicKey).toList();
        List<SplitShare> answers = IntStream.range(0, lent.size())
                .mapToObj(i -> SplitShare.of(lent.get(i), i + 1, sitting, NODES, keys))
                .toList();
        return parties.run(i -> {
                    Map<Integer, int[]> halves = new HashMap<>();
                    for (int point = 1; point <= answers.size(); point++) {
                        SplitShare answer = answers.get(point - 1);
                        halves.put(
                                point,
                                answer.open(inboxes.get(i), point, sitting, NODES, NODES.get(i), setting.params())
                                        .orElseThrow());
                    }
                    KeyShare share = SplitShare.join(publicKey(), halves);
                    OneTimeSigner signer =
                            new OneTimeSigner(EngineSigning.start(parties.runs().get(i), plan, share));
                    byte[] signature = signer.sign(mu, false, () -> {});
                    if (i == 0) {
                        attemptsMade.addAndGet(signer.attemptsMade());
                        attemptsSpent.addAndGet(signer.attemptsSpent());
                    }
                    return signature;
                })
                .get(0);
    }

    @Override
    Counters counters() {
        return counters(attemptsMade.get(), attemptsSpent.get(), plan.width());
    }
}
