package io.coseal.mpc.bench;

import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SigningGroup;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import java.time.Duration;
import java.util.List;

/** One group, which stays open as it does at the nodes. */
final class InProcessGroup extends InProcessSigner {
    private final List<SigningGroup> groups;

    InProcessGroup(BenchSetting setting, InProcessKey key) {
        super(setting.connect(setting.committee().firstSigningSet()), key.publicKey());
        GroupPlan plan = setting.plan(setting.committee().firstSigners());
        groups = parties.run(i -> {
            Run run = parties.runs().get(i);
            KeyShare share = key.shares().get(i);
            List<Bytes> digests =
                    key.shareDigests().stream().limit(plan.signers().signers()).toList();
            return new SigningGroup(
                    run, plan.signers().scheme().startSigning(run, plan, share, digests), failure -> {});
        });
        key.shares().forEach(KeyShare::wipe);
    }

    @Override
    public byte[] sign(byte[] message) {
        return parties.run(i -> groups.get(i).sign(publicKey().mu(new byte[0], message), false, () -> {}))
                .get(0);
    }

    @Override
    void awaitPreprocessing() {
        while (groups.stream().anyMatch(SigningGroup::isRefilling)) {
            Pause.of(Duration.ofMillis(5));
        }
    }

    @Override
    Counters counters() {
        SigningGroup group = groups.get(0);
        return counters(
                group.attemptsMade(), group.attemptsSpent(), group.sizes().width());
    }

    @Override
    public void close() {
        groups.forEach(SigningGroup::close);
        super.close();
    }
}
