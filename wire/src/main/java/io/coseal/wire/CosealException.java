package io.coseal.wire;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A failure that a user can act on. */
public final class CosealException extends RuntimeException {
    private final Problem problem;

    CosealException(Problem problem, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.problem = problem;
    }

    public Problem problem() {
        return problem;
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }

    /** The same failure, with where it happened in front. */
    public CosealException in(Object place) {
        return problem.because(place + ": " + getMessage(), this);
    }
}
