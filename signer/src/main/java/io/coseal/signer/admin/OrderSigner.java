package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.Lifetime;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.CertificateOrder;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import java.util.Optional;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;

/** Signs a caller's orders for certificates, so that the nodes need not take the service's word. */
public record OrderSigner(SignerClient client, Optional<Profiles> profiles, String serviceUrl) {
    /** @param request a PKCS#10 request in DER */
    public CaApi.IssueOrder sign(String ca, Bytes request, Optional<String> profile, Optional<Integer> days) {
        return sign(ca, ca, new CaApi.IssueOrder(request.toString(), profile, days));
    }

    /** @param address the CA's name in URLs, which changes with its key */
    public CaApi.IssueOrder sign(String ca, String address, CaApi.IssueOrder wanted) {
        Applicant applicant = wanted.applicant();
        String name = wanted.profile().orElseGet(applicant::usualProfile);
        CertificateOrder order = new CertificateOrder(
                client.roster().cluster(),
                ca,
                Bytes.of(Der.encode(applicant.subject())),
                Bytes.digestOf(Der.encode(applicant.key())),
                Bytes.of(Der.encode(new GeneralNames(applicant.names().toArray(GeneralName[]::new)))),
                name,
                wanted.lifetime().map(Lifetime::days),
                profiles.flatMap(all -> all.find(name)).map(known -> known.termsAt(serviceUrl, address)),
                Bytes.random(16),
                client.now().plus(Statement.ORDER_LIFETIME),
                wanted.seconds());
        return wanted.withOrder(Optional.of(client.identity().sign(order)));
    }
}
