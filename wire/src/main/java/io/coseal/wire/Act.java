package io.coseal.wire;

import java.util.List;
import java.util.Optional;

/** What a {@link Proposal} asks for. */
public sealed interface Act {
    /** @param policy the first policy of a {@code ca} key, which signs nothing until it has one */
    record CreateKey(KeySpec spec, List<Integer> nodes, Optional<Policy> policy) implements Act {
        public CreateKey {
            spec.requireEnough(nodes);
            if (policy.isPresent() && spec.purpose() != KeySpec.Purpose.CA) {
                throw Problem.INVALID.because("only a key of purpose ca has a policy");
            }
        }
    }

    record SetPolicy(Policy policy) implements Act {}

    /**
     * Signs exactly these bytes: a CA certificate, or the key's own certificate request.
     *
     * @param newCa the CA of this service that the certificate is for, if it is for one
     */
    record SignForCa(Bytes toBeSigned, Optional<NewCa> newCa) implements Act {}

    /** Lets every signing set that failed a check before this proposal was made work again. */
    record ClearQuarantine() implements Act {}

    record NewCa(String name, String key) {
        public NewCa {
            Text.requireName("a CA", name);
            Text.requireName("a key", key);
        }
    }
}
