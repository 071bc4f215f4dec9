package io.coseal.signer.acme;

import io.coseal.node.acme.ChallengeValidator;
import io.coseal.node.call.Call;
import io.coseal.node.call.Reply;
import io.coseal.node.policy.AcmeRules;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.SharedPlaces;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.nodes.NodeReplies;
import io.coseal.signer.store.AcmeAuthorization;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Has the nodes of a CA's key look at a challenge, each from its own place. */
@Component
public final class ValidationCoordinator {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private final SharedPlaces places = new SharedPlaces(ChallengeValidator.MOST_AT_ONCE);
    private final NodeClient nodes;
    private final CaRegistry cas;
    private final Roster roster;

    ValidationCoordinator(NodeClient nodes, CaRegistry cas, Roster roster) {
        this.nodes = nodes;
        this.cas = cas;
        this.roster = roster;
    }

    /** @throws CosealException if too few nodes could look, which leaves the challenge open */
    AcmeAuthorization.Attempt validate(VerifiedRequest request, AcmeChallenge challenge) {
        String ca = request.ca();
        KeyRecord key = cas.signerOf(cas.current(ca)).key();
        int needed = AcmeRules.witnessesNeeded(key);
        Instant now = cas.clock().instant().truncatedTo(ChronoUnit.SECONDS);
        Instant expires = now.plus(Statement.Validation.LIFETIME);
        NodeReplies replies = ask(request.client(), key, new Call.Validate(ca, challenge, expires));
        Optional<Signed> validation = replies.attesting(
                        new Statement.Validation(
                                roster.cluster(), ca, request.policy().digest(), challenge, expires),
                        roster)
                .filter(signed -> signed.endorsements().size() >= needed)
                .map(signed ->
                        new Signed(signed.statement(), signed.endorsements().subList(0, needed)));
        if (validation.isPresent()) {
            return new AcmeAuthorization.Attempt(challenge.method(), now, validation, Optional.empty());
        }
        Map<Integer, Reply.Unmet> unmet = replies.of(Reply.Unmet.class);
        if (unmet.isEmpty()) {
            throw Problem.UNAVAILABLE.because("fewer than " + needed + " nodes could look at the challenge ("
                    + replies.failure().getMessage() + "). Try again later.");
        }
        Reply.Unmet first = unmet.values().iterator().next();
        String detail = Text.brief(first.detail(), 500) + " (not met for " + NodeReplies.name(unmet.keySet()) + ")";
        return new AcmeAuthorization.Attempt(
                challenge.method(),
                now,
                Optional.empty(),
                Optional.of(new AcmeAuthorization.Failure(first.fault(), detail)));
    }

    private NodeReplies ask(String client, KeyRecord key, Call call) {
        SharedPlaces.Place place = places.take(client, LONGEST_WAIT);
        try (place) {
            return nodes.callAll(key.nodes(), call);
        }
    }
}
