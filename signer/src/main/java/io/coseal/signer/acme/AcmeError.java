package io.coseal.signer.acme;

import io.coseal.node.acme.Jws;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.acme.AcmeChallenge;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The error types of RFC 8555 §6.7 and RFC 9773 §7.4, each with its usual HTTP status. */
public enum AcmeError {
    ACCOUNT_DOES_NOT_EXIST("accountDoesNotExist", 400),
    ALREADY_REPLACED("alreadyReplaced", 409),
    ALREADY_REVOKED("alreadyRevoked", 400),
    BAD_CSR("badCSR", 400),
    BAD_NONCE("badNonce", 400),
    BAD_PUBLIC_KEY("badPublicKey", 400),
    BAD_REVOCATION_REASON("badRevocationReason", 400),
    BAD_SIGNATURE_ALGORITHM("badSignatureAlgorithm", 400),
    CAA("caa", 403),
    CONNECTION("connection", 400),
    DNS("dns", 400),
    EXTERNAL_ACCOUNT_REQUIRED("externalAccountRequired", 400),
    INCORRECT_RESPONSE("incorrectResponse", 403),
    INVALID_CONTACT("invalidContact", 400),
    MALFORMED("malformed", 400),
    ORDER_NOT_READY("orderNotReady", 403),
    RATE_LIMITED("rateLimited", 429),
    REJECTED_IDENTIFIER("rejectedIdentifier", 400),
    SERVER_INTERNAL("serverInternal", 500),
    TLS("tls", 400),
    UNAUTHORIZED("unauthorized", 403),
    UNSUPPORTED_CONTACT("unsupportedContact", 400),
    UNSUPPORTED_IDENTIFIER("unsupportedIdentifier", 400);

    private final String label;
    private final int status;

    AcmeError(String label, int status) {
        this.label = label;
        this.status = status;
    }

    /** For a failure in code that knows nothing of ACME. */
    public static AcmeError ofStatus(int status) {
        return switch (status) {
            case 401, 403 -> UNAUTHORIZED;
            case 429 -> RATE_LIMITED;
            default -> status < 500 ? MALFORMED : SERVER_INTERNAL;
        };
    }

    static AcmeError of(AcmeChallenge.Fault fault) {
        return switch (fault) {
            case CAA -> CAA;
            case CONNECTION -> CONNECTION;
            case DNS -> DNS;
            case INCORRECT_RESPONSE -> INCORRECT_RESPONSE;
            case TLS -> TLS;
        };
    }

    public AcmeMessages.ProblemDocument document(int httpStatus, String detail) {
        Optional<List<String>> algorithms = Optional.of(Jws.ALGORITHMS).filter(any -> this == BAD_SIGNATURE_ALGORITHM);
        return new AcmeMessages.ProblemDocument("urn:ietf:params:acme:error:" + label, httpStatus, detail, algorithms);
    }

    AcmeMessages.ProblemDocument document(String detail) {
        return document(status, detail);
    }

    public AcmeException because(int httpStatus, String detail) {
        return new AcmeException(document(httpStatus, detail), Optional.empty(), Optional.empty());
    }

    AcmeException because(String detail) {
        return because(status, detail);
    }

    /** Gives a step's refusal this type. A step that could not be carried out keeps its own. */
    <T> T ifRefused(Supplier<T> step) {
        try {
            return step.get();
        } catch (CosealException e) {
            throw ofStatus(e.problem().status()) == MALFORMED || e.problem() == Problem.REFUSED
                    ? because(e.getMessage())
                    : e;
        }
    }
}
