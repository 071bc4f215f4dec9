package io.coseal.signer.store;

import io.coseal.wire.json.FormatVersion;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.statement.AcmeProof;
import io.coseal.wire.statement.Signed;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An ACME account at one CA.
 *
 * @param key a JWK
 * @param keyChanges the latest few, oldest first, which show the nodes that earlier keys' proofs are this one's
 */
@FormatVersion(1)
public record AcmeAccount(
        String id,
        String ca,
        String key,
        List<String> contact,
        boolean deactivated,
        Optional<Binding> binding,
        List<KeyChange> keyChanges) {
    /** @param keyFingerprint so that a later credential of the same name does not inherit the account */
    public record Binding(String credential, String keyFingerprint) {
        public static Binding to(Credential credential) {
            return new Binding(
                    credential.name(), credential.identity().publicKey().fingerprint());
        }
    }

    /** @param request the JWS that the old key signed */
    public record KeyChange(String oldKey, String request) {}

    public AcmeAccount with(List<String> otherContact, boolean nowDeactivated) {
        return new AcmeAccount(id, ca, key, otherContact, nowDeactivated, binding, keyChanges);
    }

    public AcmeAccount withKey(String newKey, String request) {
        List<KeyChange> latest = Stream.concat(keyChanges.stream(), Stream.of(new KeyChange(key, request)))
                .skip(keyChanges.size() < AcmeProof.MOST_KEY_CHANGES ? 0 : 1)
                .toList();
        return new AcmeAccount(id, ca, newKey, contact, deactivated, binding, latest);
    }

    public AcmeProof proof(String finalization, List<Signed> validations) {
        return new AcmeProof(
                keyChanges.isEmpty() ? key : keyChanges.get(0).oldKey,
                keyChanges.stream().map(KeyChange::request).toList(),
                finalization,
                validations);
    }
}
