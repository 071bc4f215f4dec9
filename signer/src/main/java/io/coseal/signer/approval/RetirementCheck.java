package io.coseal.signer.approval;

import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import org.springframework.stereotype.Component;

/** Refuses to retire a CA that does not exist, or to delete a key that is still needed. The nodes judge the second again. */
@Component
public record RetirementCheck(CaRegistry cas, CertificateRepository certificates, KeyRegistry keys) {
    void require(Act act) {
        if (act instanceof Act.RetireCa retirement) {
            cas.current(retirement.name());
        } else if (act instanceof Act.DeleteKey deletion) {
            if (!deletion.isOf(keys.get(deletion.name()))) {
                throw Problem.CONFLICT.because("key " + deletion.name() + " has another public key");
            }
            cas.withKey(deletion.name()).ifPresent(this::requireUnused);
        }
    }

    private void requireUnused(CaGeneration issuer) {
        String inUse = "key " + issuer.key() + " is in use: ";
        if (cas.isIssuing(issuer)) {
            throw Problem.CONFLICT.because(inUse + "CA " + issuer.ca()
                    + " issues with it. Run 'coseal ca retire' or 'coseal ca renew --new-key' first.");
        }
        certificates.anyUnexpired(issuer).ifPresent(certificate -> {
            throw Problem.CONFLICT.because(inUse + "it signs the CRLs for certificate " + certificate.serial()
                    + ". Delete it after " + certificate.notAfter() + ".");
        });
    }
}
