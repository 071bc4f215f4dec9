package io.coseal.wire;

import java.util.List;
import java.util.Optional;

/** What a {@link Proposal} asks for. */
public sealed interface Act {
    /**
     * @param policy the first policy of a {@code ca} key, which signs nothing until it has one
     * @param imported the public key, if an administrator is to bring the key, and the nodes not to generate it
     */
    record CreateKey(KeySpec spec, List<Integer> nodes, Optional<Policy> policy, Optional<Bytes> imported)
            implements Act {
        public CreateKey(KeySpec spec, List<Integer> nodes, Optional<Policy> policy) {
            this(spec, nodes, policy, Optional.empty());
        }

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

    /** Makes a key that has a certificate already, and the chain above that, into a CA of this service. */
    record AdoptCa(String name, List<Bytes> chain) implements Act {
        public AdoptCa {
            Text.requireName("a CA", name);
        }
    }

    /** Lets every signing set that failed a check before this proposal was made work again. */
    record ClearQuarantine() implements Act {}

    record NewCa(String name, String key) {
        public NewCa {
            Text.requireName("a CA", name);
            Text.requireName("a key", key);
        }
    }
}
