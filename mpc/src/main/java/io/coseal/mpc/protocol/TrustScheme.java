package io.coseal.mpc.protocol;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.Run;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The protocols of one trust model, as one party runs them. The defaults are those that work on any engine, so a model
 * with an engine supplies only that. A task names what the parties must all have been shown.
 */
public interface TrustScheme {
    TrustModel model();

    EngineGroup agreeOnGroup(Links links, NodeSet signers, byte[] task);

    /** How many times the memory of plain shares a group is allowed. Its batches are as much narrower. */
    default int memoryFactor() {
        return 1;
    }

    /** Whether a group takes a third of the usual memory. */
    default boolean hasSmallGroups(int signers, KeySpec.SigningMode mode) {
        return false;
    }

    /** How many of its widest batches a group prepares at once. */
    default int batchesInRefill(int signers, KeySpec.SigningMode mode) {
        return 1;
    }

    default boolean canGarble() {
        return false;
    }

    /** All who exchange messages in a run of these nodes. */
    default NodeSet partiesWith(NodeSet nodes) {
        return nodes;
    }

    default Reshare.Result generate(
            Links links, Committee committee, ParameterSet params, KeySpec.SigningMode mode, byte[] task) {
        return KeyCreation.generate(links, committee, params, mode, task);
    }

    /**
     * Deals a key anew from a signing set's shares, which are of the last epoch or from an import.
     *
     * @param own present exactly at the dealers
     */
    default Reshare.Result reshare(
            Links links,
            Committee dealers,
            List<Bytes> shareDigests,
            Optional<KeyShare> own,
            Committee holders,
            ParameterSet params,
            byte[] task) {
        Function<Engine, SharedKey> dealt = engine -> own.orElseThrow().loadInto(engine);
        return Reshare.from(links, dealers, holders, params, task, dealt);
    }

    default SigningProtocol<?> startSigning(Run run, GroupPlan plan, KeyShare share, List<Bytes> shareDigests) {
        return EngineSigning.start(run, plan, share);
    }
}
