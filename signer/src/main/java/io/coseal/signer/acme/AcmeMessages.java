package io.coseal.signer.acme;

import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.json.JsonName;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The JSON objects of RFC 8555 §7.1 and RFC 9773 §4.2 that the service sends. */
public final class AcmeMessages {
    private AcmeMessages() {}

    public enum State {
        PENDING,
        READY,
        VALID,
        INVALID,
        DEACTIVATED,
        EXPIRED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** An object, and the URL that the answer is to name beside it. */
    public record Located<T extends Record>(T body, String url, boolean created) {}

    public record ProblemDocument(String type, int status, String detail, Optional<List<String>> algorithms) {}

    public record Directory(
            String newNonce,
            String newAccount,
            String newOrder,
            String revokeCert,
            String keyChange,
            String renewalInfo,
            Meta meta) {}

    public record Meta(boolean externalAccountRequired, Optional<List<String>> caaIdentities) {}

    public record AccountObject(State status, List<String> contact, String orders) {}

    public record OrderList(List<String> orders) {}

    public record OrderObject(
            State status,
            Instant expires,
            List<Identifier> identifiers,
            List<String> authorizations,
            @JsonName("finalize") String finalizeUrl,
            Optional<String> certificate,
            Optional<String> replaces) {}

    public record AuthorizationObject(
            Identifier identifier,
            State status,
            Instant expires,
            List<ChallengeObject> challenges,
            Optional<Boolean> wildcard) {}

    public record ChallengeObject(
            AcmeChallenge.Method type,
            String url,
            State status,
            String token,
            Optional<Instant> validated,
            Optional<ProblemDocument> error) {}

    public record RenewalInfo(Window suggestedWindow) {}

    public record Window(Instant start, Instant end) {}
}
