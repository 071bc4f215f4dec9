package io.coseal.mpc;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.combiner.CombinerScheme;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.majority.MajorityScheme;
import io.coseal.mpc.ot.OtSession;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.TrustScheme;
import io.coseal.mpc.provider.ProviderSession;
import io.coseal.mpc.threshold.ThresholdScheme;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.List;

/** The one place that ties each trust model to its protocols, and to its source of preprocessing. */
public final class TrustSchemes {
    private TrustSchemes() {}

    public static TrustScheme of(TrustModel model) {
        return switch (model) {
            case MAJORITY -> new MajorityScheme();
            case THRESHOLD, CUSTODIAN -> new ThresholdScheme(model, ProviderSession::open);
            case THRESHOLD_NODES, CUSTODIAN_NODES ->
                new ThresholdScheme(model, (rounds, links, id) -> OtSession.open(rounds, id));
            case COMBINER -> new CombinerScheme();
        };
    }

    public static Committee committee(KeySpec spec, List<Integer> nodes) {
        return new Committee(new NodeSet(nodes), of(spec.trust()), spec.tolerance());
    }

    public static ParameterSet params(KeySpec spec) {
        return ParameterSet.named(spec.algorithm().toString());
    }
}
