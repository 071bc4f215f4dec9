package io.coseal.wire.statement;

import java.util.Optional;

/**
 * An approved proposal that has to outlast the administrators who signed it.
 *
 * @param witnesses nodes' signatures on a {@link Statement.Witnessed}
 */
public record Approval(Signed proposal, Optional<Signed> witnesses) {
    public Act act() {
        return proposal.unverified(Proposal.class).act();
    }
}
