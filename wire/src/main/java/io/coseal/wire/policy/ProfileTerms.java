package io.coseal.wire.policy;

import io.coseal.wire.Text;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyUsageBit;
import java.util.List;
import java.util.Optional;

/**
 * What a profile stood for when someone signed its name. The service could otherwise give the name any meaning.
 *
 * @param days the longest validity
 * @param keyUsages a certificate has some of these, as far as its key can do them
 * @param crlUrl the one that a certificate must give, if that is known
 */
public record ProfileTerms(
        String name,
        int days,
        List<KeyUsageBit> keyUsages,
        List<String> extendedKeyUsages,
        List<String> policyOids,
        Optional<String> crlUrl) {
    public ProfileTerms {
        Text.requireName("a profile", name);
        extendedKeyUsages.forEach(KeyPurposes::oid);
    }
}
