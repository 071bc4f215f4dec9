package io.coseal.signer.store;

import io.coseal.signer.api.CaApi;
import io.coseal.wire.statement.Act;
import org.bouncycastle.cert.X509CertificateHolder;

/**
 * One key of a CA, with its certificate. The newest that has a certificate issues, and each signs CRLs and has an OCSP
 * responder of its own.
 *
 * @param number from 1
 */
public record CaGeneration(int number, CaApi.Authority authority) {
    public String ca() {
        return authority.name();
    }

    public String key() {
        return authority.key();
    }

    /** Its name in the public URLs that its certificates carry. No CA's name has a tilde. */
    public String address() {
        return Act.NewCa.address(ca(), number);
    }

    public Act.NewCa asApproved() {
        return Act.NewCa.of(ca(), key(), number);
    }

    public boolean isCertified() {
        return !authority.chain().isEmpty();
    }

    public X509CertificateHolder certificate() {
        return authority.certificate();
    }
}
