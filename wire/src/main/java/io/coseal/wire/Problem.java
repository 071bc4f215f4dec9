package io.coseal.wire;

import java.util.Arrays;

/** Why a request did not succeed, with the HTTP status that stands for it. */
public enum Problem {
    INVALID(400),
    UNAUTHENTICATED(401),
    REFUSED(403),
    NOT_FOUND(404),
    CONFLICT(409),
    TOO_LARGE(413),
    /** Custodians have been asked. The same request succeeds once they have answered. */
    WAITING(425),
    BUSY(429),
    INTERNAL(500),
    UNAVAILABLE(503);

    private final int status;

    Problem(int status) {
        this.status = status;
    }

    public static Problem ofStatus(int status) {
        return Arrays.stream(values())
                .filter(problem -> problem.status == status)
                .findFirst()
                .orElse(status < 500 ? INVALID : UNAVAILABLE);
    }

    public int status() {
        return status;
    }

    /** The message is for users: it names the cause, and the next step if there is one. */
    public CosealException because(String message) {
        return new CosealException(this, message, null);
    }

    public CosealException because(String message, Throwable cause) {
        return new CosealException(this, message, cause);
    }
}
