package io.coseal.signer.nodes;

import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Tells the nodes which chain each CA has, and passes on their word on it to clients. */
@Component
public record InstalledChainRelay(NodeClient client) {

    /** @throws CosealException if most nodes refuse it, as when they know of a later one */
    public void announce(Signed installation) {
        NodeReplies answers = client.callAll(client.up(), new Call.Install(installation));
        Map<Integer, Reply.Failure> conflicts = answers.refusals();
        conflicts
                .values()
                .removeIf(refusal -> refusal.problem() != Problem.CONFLICT && refusal.problem() != Problem.REFUSED);
        if (2 * conflicts.size() > answers.replies().size()) {
            throw NodeReplies.describe(conflicts);
        }
    }

    /** For nodes that were away, or are new. */
    public void repeat(Signed installation) {
        client.callAll(client.up(), new Call.Install(installation));
    }

    /** Each node's signed {@link Statement.LatestInstallation}. */
    public List<Signed> words(String ca, Bytes nonce) {
        return client.callAll(client.up(), new Call.AttestInstallation(ca, nonce))
                .attestations();
    }
}
