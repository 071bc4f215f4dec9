package io.coseal.mpc.combiner;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.DisagreementException;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.TypeTag;
import java.util.List;

/** What the combiner is to do. It keeps no record of any key, and goes on only if every node of the run says the same. */
public sealed interface CombinerTask {
    /**
     * @param task names the key and its epoch
     * @param shareDigests from the epoch's record, in the signers' order
     */
    @TypeTag("Sign")
    record Sign(Bytes task, Algorithm algorithm, Bytes fullPublicKey, List<Integer> signers, List<Bytes> shareDigests)
            implements CombinerTask {
        public Sign {
            if (shareDigests.size() != signers.size()
                    || !new NodeSet(signers).ids().equals(signers)) {
                throw Problem.INVALID.because("the signers and their digests do not match");
            }
        }

        @Override
        public NodeSet nodes() {
            return new NodeSet(signers);
        }

        FullPublicKey publicKey() {
            return FullPublicKey.decodeInFull(params(), fullPublicKey.toArray());
        }
    }

    /**
     * @param dealers empty for a new key
     * @param shareDigests of the dealers' shares, unless those come from an import
     */
    @TypeTag("Deal")
    record Deal(
            Bytes task,
            Algorithm algorithm,
            List<Integer> dealers,
            List<Integer> holders,
            int tolerance,
            List<Bytes> shareDigests)
            implements CombinerTask {
        public Deal {
            if (tolerance < 1 || tolerance >= new NodeSet(holders).size()) {
                throw Problem.INVALID.because("there are too few holders");
            }
        }

        @Override
        public NodeSet nodes() {
            return new NodeSet(dealers).union(new NodeSet(holders));
        }
    }

    Algorithm algorithm();

    NodeSet nodes();

    default ParameterSet params() {
        return ParameterSet.named(algorithm().toString());
    }

    /** The combiner's part, until the run ends. */
    default void serve(Links links) {
        SignerLinks nodeLinks = new SignerLinks(links, nodes());
        try {
            byte[] id = nodeLinks.convene(this);
            if (this instanceof Sign sign) {
                new SignatureCombiner(nodeLinks, sign, id).serve();
            } else {
                KeyDealing.serve(nodeLinks, (Deal) this);
            }
        } catch (CheatingException | DisagreementException e) {
            nodeLinks.rule(e);
            throw e;
        }
    }
}
