package io.coseal.mpc.bench;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.combiner.KeyDealing;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import java.util.List;
import java.util.Optional;

/**
 * A freshly generated key.
 *
 * @param shares in the committee's order. Each is given only to its own party.
 */
public record InProcessKey(List<KeyShare> shares, List<Bytes> shareDigests) {
    public static InProcessKey generate(BenchSetting setting) {
        Committee committee = setting.committee();
        CombinerTask.Deal order = new CombinerTask.Deal(
                Bytes.EMPTY,
                Algorithm.valueOf(setting.params().name()),
                List.of(),
                committee.members().ids(),
                committee.tolerance(),
                List.of());
        try (PartyThreads all = new PartyThreads(committee.members(), setting.hasCombiner())) {
            List<Reshare.Result> results = all.run(i -> {
                Links links = all.runs().get(i).lane(Run.SIGNING);
                return setting.hasCombiner()
                        ? KeyDealing.join(links, order, Optional.empty())
                        : KeyCreation.generate(links, committee, setting.params(), setting.mode(), BenchSetting.TASK);
            });
            return new InProcessKey(
                    results.stream().map(result -> result.share().orElseThrow()).toList(),
                    results.get(0).shareDigests());
        }
    }

    public FullPublicKey publicKey() {
        return shares.get(0).publicKey();
    }
}
