package io.coseal.mpc.combiner;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.GroupPlan;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.Reshare;
import io.coseal.mpc.protocol.SigningProtocol;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Helper;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.List;
import java.util.Optional;

/** The {@code combiner} trust model, whose signers have no engine. */
public record CombinerScheme() implements TrustScheme {
    @Override
    public TrustModel model() {
        return TrustModel.COMBINER;
    }

    @Override
    public EngineGroup agreeOnGroup(Links links, NodeSet signers, byte[] task) {
        throw new IllegalStateException("a combiner's signers have no engine");
    }

    @Override
    public NodeSet partiesWith(NodeSet nodes) {
        return nodes.union(NodeSet.of(Helper.COMBINER.id()));
    }

    @Override
    public Reshare.Result generate(
            Links links, Committee committee, ParameterSet params, KeySpec.SigningMode mode, byte[] task) {
        return KeyDealing.join(links, deal(List.of(), List.of(), committee, params, task), Optional.empty());
    }

    @Override
    public Reshare.Result reshare(
            Links links,
            Committee dealers,
            List<Bytes> shareDigests,
            Optional<KeyShare> own,
            Committee holders,
            ParameterSet params,
            byte[] task) {
        return KeyDealing.join(links, deal(dealers.members().ids(), shareDigests, holders, params, task), own);
    }

    @Override
    public SigningProtocol<?> startSigning(Run run, GroupPlan plan, KeyShare share, List<Bytes> shareDigests) {
        return new CombinerSigning(run, plan, share, shareDigests);
    }

    private static CombinerTask.Deal deal(
            List<Integer> dealers, List<Bytes> digests, Committee holders, ParameterSet params, byte[] task) {
        Algorithm algorithm = Algorithm.valueOf(params.name());
        return new CombinerTask.Deal(
                Bytes.of(task), algorithm, dealers, holders.members().ids(), holders.tolerance(), digests);
    }
}
