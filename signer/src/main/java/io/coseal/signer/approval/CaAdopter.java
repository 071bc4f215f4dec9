package io.coseal.signer.approval;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.ca.CaRegistry;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.x509.InheritedCrl;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Signed;
import java.util.Optional;
import org.springframework.stereotype.Component;

/** Takes over an existing CA together with its last CRL, so that it is never live with fewer revocations than it had. */
@Component
public record CaAdopter(CaRegistry cas, RevocationService revocations, CrlPublisher crls) {
    /** Keeps the CRL until the administrators have approved the adoption, which checks it against the chain. */
    public void stage(String key, Bytes crl, Principal principal) {
        principal.requireAdministrator("bring in a CRL");
        cas.requireMayBeCa(key);
        cas.repository().stageCrl(key, crl);
    }

    /** For a CA that is here already. Gives its next CRL. */
    public Bytes inherit(String ca, Bytes crl, Principal principal) {
        principal.requireAdministrator("bring in a CRL");
        CaGeneration current = cas.current(ca);
        InheritedCrl earlier = InheritedCrl.read(crl, cas.at(ca).certificate());
        return crls.withoutCrls(ca, () -> {
            revocations.takeOver(current, earlier);
            cas.record().handOver();
            return crls.current(current);
        });
    }

    /** All is checked first, and then stored in one transaction. */
    void adopt(Signed approval, String key, Act.AdoptCa act) {
        cas.requireMayBeCa(key);
        CaApi.Authority authority =
                new CaApi.Authority(act.name(), key, approval, Optional.empty(), cas.usableChain(key, act.chain()));
        Optional<InheritedCrl> crl =
                cas.repository().stagedCrl(key).map(der -> InheritedCrl.read(der, authority.certificate()));
        crls.withoutCrls(act.name(), () -> {
            cas.repository().database().durably(() -> {
                CaGeneration adopted = new CaGeneration(
                        cas.reserveQuietly(new Act.NewCa(act.name(), key), approval)
                                .number(),
                        authority);
                cas.repository().update(authority);
                crl.ifPresent(earlier -> revocations.takeOver(adopted, earlier));
                cas.repository().unstageCrl(key);
                return adopted;
            });
            cas.record().publishCas();
            crl.ifPresent(any -> cas.record().handOver());
            return authority;
        });
    }
}
