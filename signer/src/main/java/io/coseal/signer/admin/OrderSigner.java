package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.CertificateOrder;
import java.util.Optional;

/** Signs a caller's orders for certificates, so that the nodes need not take the service's word. */
public record OrderSigner(SignerClient client, Optional<Profiles> profiles, String serviceUrl) {
    /** @param request a PKCS#10 request in DER */
    public CaApi.IssueOrder sign(String ca, Bytes request, Optional<String> profile, Optional<Integer> days) {
        return sign(ca, ca, new CaApi.IssueOrder(request.toString(), profile, days));
    }

    /** @param address the CA's name in URLs, which changes with its key */
    public CaApi.IssueOrder sign(String ca, String address, CaApi.IssueOrder wanted) {
        CertificateOrder order = wanted.toOrder(
                client.roster().cluster(),
                ca,
                name -> profiles.flatMap(all -> all.find(name)).map(known -> known.termsAt(serviceUrl, address)),
                client.now());
        return wanted.withOrder(Optional.of(client.identity().sign(order)));
    }
}
