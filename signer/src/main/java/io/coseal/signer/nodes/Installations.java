package io.coseal.signer.nodes;

import io.coseal.mpc.call.Call;
import io.coseal.mpc.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Signed;
import io.coseal.wire.Statement;
import java.util.List;
import java.util.Map;

/** Tells the nodes which chain each CA has, and passes on their word on it to clients. */
public final class Installations {
    private final NodeLinks links;

    public Installations(NodeLinks links) {
        this.links = links;
    }

    /** @throws CosealException if most nodes refuse it, as when they know of a later one */
    public void announce(Signed installation) {
        Answers answers = links.callAll(links.up(), new Call.Install(installation));
        Map<Integer, Reply.Failure> conflicts = answers.refusals();
        conflicts
                .values()
                .removeIf(refusal -> refusal.problem() != Problem.CONFLICT && refusal.problem() != Problem.REFUSED);
        if (2 * conflicts.size() > answers.replies().size()) {
            throw Answers.describe(conflicts);
        }
    }

    /** For nodes that were away, or are new. */
    public void repeat(Signed installation) {
        links.callAll(links.up(), new Call.Install(installation));
    }

    /** Each node's signed {@link Statement.LatestInstallation}. */
    public List<Signed> words(String ca, Bytes nonce) {
        return links.callAll(links.up(), new Call.AttestInstallation(ca, nonce)).attestations();
    }
}
