package io.coseal.custodian;

import io.coseal.node.call.Reply;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.List;
import java.util.Optional;

/**
 * All that a custodian needs to answer, so that it can travel as a file. None of it is secret, or taken on trust.
 *
 * @param inboxes each node's signed {@link Statement.Inbox}
 * @param newShares once the nodes have dealt them. The custodian then collects theirs, and signs the record.
 */
@FormatVersion(1)
public record SittingNotice(
        Roster.History roster, Sitting sitting, List<Signed> inboxes, Optional<Reply.NewShares> newShares) {
    public static final int LARGEST = 16 << 20;

    /** The nodes' one-time keys, in their order. An honest node signs one only for a sitting that it has judged. */
    List<Bytes> inboxKeys(Roster trusted) {
        return sitting.nodes().ids().stream()
                .map(node -> trusted.inboxOf(node, sitting.digest(), inboxes))
                .toList();
    }
}
