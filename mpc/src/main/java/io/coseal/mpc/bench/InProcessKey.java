package io.coseal.mpc.bench;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.wire.Bytes;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A freshly generated key.
 *
 * @param shares in the committee's order. Each is given only to its own party.
 */
public record InProcessKey(List<KeyShare> shares, List<Bytes> shareDigests) {
    public static InProcessKey generate(BenchSetting setting) {
        Committee committee = setting.committee();
        try (PartyThreads all = new PartyThreads(committee.members(), setting.hasCombiner())) {
            IntFunction<Links> links = i -> all.runs().get(i).lane(Run.SIGNING);
            List<Reshare.Result> results = all.run(i -> committee
                    .scheme()
                    .generate(links.apply(i), committee, setting.params(), setting.mode(), BenchSetting.TASK));
            return new InProcessKey(
                    results.stream().map(result -> result.share().orElseThrow()).toList(),
                    results.get(0).shareDigests());
        }
    }

    public FullPublicKey publicKey() {
        return shares.get(0).publicKey();
    }
}
