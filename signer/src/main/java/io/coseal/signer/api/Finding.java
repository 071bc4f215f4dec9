package io.coseal.signer.api;

import java.util.List;
import java.util.Locale;

/**
 * Something that needs an operator's attention.
 *
 * @param failing whether it keeps the CA from its job, or soon will
 */
public record Finding(Check check, boolean failing, String text) {
    public enum Check {
        QUORUM,
        RECORD,
        DATABASE,
        DISK,
        CLOCKS,
        CRL,
        RESPONDER,
        EXPIRY,
        PROFILES;

        public Finding fails(String text) {
            return new Finding(this, true, text);
        }

        public Finding warns(String text) {
            return new Finding(this, false, text);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record All(List<Finding> findings) {}
}
