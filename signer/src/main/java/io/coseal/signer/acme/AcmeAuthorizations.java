package io.coseal.signer.acme;

import io.coseal.signer.acme.AcmeMessages.State;
import io.coseal.signer.store.AcmeAuthorization;
import io.coseal.signer.store.AcmeOrder;
import io.coseal.signer.store.AcmeRepository;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.AcmeChallenge;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** RFC 8555 §7.5. A challenge is validated within the client's request, so no work is lost with a replica. */
@Component
public record AcmeAuthorizations(
        AcmeRepository repository, ValidationCoordinator validator, AcmeLimits limits, Clock clock) {
    private record Update(String status) {}

    private record Response() {}

    public AcmeMessages.AuthorizationObject update(VerifiedRequest request, AcmeOrder order, int place) {
        AcmeAuthorization found = find(order, place);
        if (!request.isPostAsGet()) {
            if (!request.jws().payload(Update.class).status.equals(State.DEACTIVATED.toString())) {
                throw AcmeError.MALFORMED.because("an authorization's status can be set only to deactivated");
            }
            if (!repository.replace(order, place, found, found.deactivate())) {
                throw Problem.CONFLICT.because("another request has just changed the authorization. Try again.");
            }
        }
        AcmeAuthorization held = find(order, place);
        List<AcmeMessages.ChallengeObject> challenges = methodsOf(held)
                .map(method -> describe(held, method, request.urls().authorization(order, place)))
                .toList();
        return new AcmeMessages.AuthorizationObject(
                held.identifier().withoutWildcard(),
                stateOf(held, order),
                held.expiresIn(order),
                challenges,
                Optional.of(true).filter(any -> held.identifier().isWildcard()));
    }

    /** The URL in the result is the authorization's. */
    public AcmeMessages.Located<AcmeMessages.ChallengeObject> respond(
            VerifiedRequest request, AcmeOrder order, int place, String type) {
        AcmeAuthorization found = find(order, place);
        AcmeChallenge.Method method = Stream.of(AcmeChallenge.Method.values())
                .filter(each -> each.toString().equals(type) && each.canProve(found.identifier()))
                .findFirst()
                .orElseThrow(() -> Problem.NOT_FOUND.because("the authorization has no such challenge"));
        if (!request.isPostAsGet() && stateOf(found, order) == State.PENDING) {
            request.jws().payload(Response.class);
            String subject = order.account() + " " + found.identifier().value();
            limits.requireRoom(AcmeLimits.FAILURES, subject);
            AcmeAuthorization.Attempt attempt = validator.validate(
                    request,
                    new AcmeChallenge(
                            found.identifier(),
                            method,
                            found.token(),
                            request.key().thumbprint()));
            if (repository.replace(order, place, found, found.after(attempt))
                    && attempt.failure().isPresent()) {
                limits.counters().take(AcmeLimits.FAILURES, subject, 1);
            }
        }
        String url = request.urls().authorization(order, place);
        return new AcmeMessages.Located<>(describe(find(order, place), method, url), url, false);
    }

    State stateOf(AcmeAuthorization authorization, AcmeOrder order) {
        if (authorization.deactivated()) {
            return State.DEACTIVATED;
        } else if (authorization
                .attempt()
                .flatMap(AcmeAuthorization.Attempt::failure)
                .isPresent()) {
            return State.INVALID;
        } else if (authorization.expiresIn(order).isBefore(clock.instant())) {
            return State.EXPIRED;
        }
        return authorization.validation().isPresent() ? State.VALID : State.PENDING;
    }

    private AcmeAuthorization find(AcmeOrder order, int place) {
        return repository
                .authorization(order, place)
                .orElseThrow(() -> Problem.NOT_FOUND.because("there is no such authorization. Make a new order."));
    }

    /** §7.1.4: after an attempt, only that one. */
    private static Stream<AcmeChallenge.Method> methodsOf(AcmeAuthorization authorization) {
        return authorization
                .attempt()
                .map(attempt -> Stream.of(attempt.method()))
                .orElseGet(() -> Stream.of(AcmeChallenge.Method.values())
                        .filter(method -> method.canProve(authorization.identifier())));
    }

    private static AcmeMessages.ChallengeObject describe(
            AcmeAuthorization authorization, AcmeChallenge.Method method, String authorizationUrl) {
        Optional<AcmeAuthorization.Attempt> attempt = authorization.attempt().filter(made -> made.method() == method);
        Optional<AcmeAuthorization.Failure> failure = attempt.flatMap(AcmeAuthorization.Attempt::failure);
        return new AcmeMessages.ChallengeObject(
                method,
                authorizationUrl + "/" + method,
                attempt.isEmpty() ? State.PENDING : failure.isEmpty() ? State.VALID : State.INVALID,
                authorization.token(),
                attempt.filter(any -> failure.isEmpty()).map(AcmeAuthorization.Attempt::time),
                failure.map(why -> AcmeError.of(why.fault()).document(why.detail())));
    }
}
