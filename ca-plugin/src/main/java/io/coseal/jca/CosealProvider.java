package io.coseal.jca;

import io.coseal.wire.crypto.Algorithm;
import java.security.Provider;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** {@code Signature} ML-DSA, ML-DSA-44, ML-DSA-65 and ML-DSA-87, and {@code KeyStore} Coseal. */
public final class CosealProvider extends Provider {
    public static final String NAME = "Coseal";

    public CosealProvider() {
        super(NAME, "1", "Threshold ML-DSA, signed by a Coseal cluster");
        offer("KeyStore", NAME, List.of(), ClusterKeyStore::new);
        // jarsigner 25 takes the digest of the signed attributes from the name. The signature is pure ML-DSA (RFC
        // 9882).
        offer(
                "Signature",
                "ML-DSA",
                List.of("MLDSA", "SHA512withML-DSA"),
                () -> new ClusterSignature(Optional.empty()));
        for (Algorithm algorithm : Algorithm.values()) {
            String oid = algorithm.identifier().getAlgorithm().getId();
            List<String> aliases = List.of(oid, "OID." + oid);
            offer("Signature", algorithm.toString(), aliases, () -> new ClusterSignature(Optional.of(algorithm)));
        }
    }

    private void offer(String type, String algorithm, List<String> aliases, Supplier<Object> factory) {
        putService(new Service(this, type, algorithm, CosealProvider.class.getName(), aliases, null) {
            @Override
            public Object newInstance(Object parameter) {
                return factory.get();
            }

            /** When no provider is named, other keys go to other providers. */
            @Override
            public boolean supportsParameter(Object key) {
                return key instanceof ClusterKey;
            }
        });
    }
}
