package io.coseal.mpc.protocol;

import java.util.Locale;

/** How the Boolean parts of strict mode run on the threshold engine. */
public enum EvaluationMode {
    /** A round for each layer of gates, and little to send. */
    SHARED,
    /** Two rounds for each stage, and tens of megabytes from the provider for each attempt. */
    GARBLED;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
