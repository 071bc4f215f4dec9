package io.coseal.signer.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.client.SignerClient;
import io.coseal.client.Transport;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Serials;
import io.coseal.wire.Text;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.bouncycastle.cert.X509CertificateHolder;

/** The CA's routes. */
public final class CaClient {
    private final SignerClient client;
    private final Transport transport;

    public CaClient(SignerClient client) {
        this.client = client;
        transport = client.transport();
    }

    public List<CaApi.Authority> authorities() {
        return transport.get("/cas", CaApi.AuthorityList.class).authorities();
    }

    public CaApi.Authority authority(String ca) {
        return transport.get(path(ca), CaApi.Authority.class);
    }

    /** Checks that the CA's certificate is for a key that the nodes vouch for, and that each link verifies. */
    public CaApi.Authority verified(String ca) {
        CaApi.Authority authority = authority(ca);
        List<X509CertificateHolder> chain = authority.certificates();
        if (!authority.name().equals(ca)
                || !Certificates.isFor(chain.get(0), client.key(authority.key()))
                || !IntStream.range(1, chain.size())
                        .allMatch(i -> Certificates.isIssuedBy(chain.get(i - 1), chain.get(i)))) {
            throw Problem.INTERNAL.because("the service's chain for CA " + ca
                    + " does not verify. Treat the service as faulty or compromised.");
        }
        return authority;
    }

    public CaApi.Authority install(String ca, List<Bytes> certificates) {
        return transport.post(path(ca) + "/chain", new CaApi.Installation(certificates), CaApi.Authority.class);
    }

    public CaApi.Detail issue(String ca, CaApi.IssueOrder order, String idempotencyKey) {
        return transport.post(
                path(ca) + "/certificates",
                order,
                CaApi.Detail.class,
                CaApi.IDEMPOTENCY_KEY,
                CaApi.requireIdempotencyKey(idempotencyKey));
    }

    public CaApi.Detail certificate(String ca, String serial) {
        return transport.get(path(ca, serial), CaApi.Detail.class);
    }

    public List<CaApi.Summary> search(String ca, CaApi.Filter filter) {
        String query = parameter("serial", filter.serial())
                + parameter("name", filter.name())
                + parameter("status", filter.status())
                + parameter("expiresBefore", filter.expiresBefore());
        List<CaApi.Summary> found = new ArrayList<>();
        CaApi.Page page;
        do {
            long after = found.isEmpty() ? 0 : found.get(found.size() - 1).position();
            page = transport.get(path(ca) + "/certificates?after=" + after + query, CaApi.Page.class);
            found.addAll(page.certificates());
        } while (page.more());
        return found;
    }

    public CaApi.Detail revoke(String ca, String serial, RevocationReason reason) {
        return transport.post(
                path(ca, serial) + "/revocation", new CaApi.Revocation(Optional.of(reason)), CaApi.Detail.class);
    }

    public Bytes crl(String ca) {
        return transport.get(path(ca) + "/crl", CaApi.Crl.class).crl();
    }

    private static String path(String ca) {
        return "/cas/" + Text.requireName("a CA", ca);
    }

    private static String path(String ca, String serial) {
        return path(ca) + "/certificates/" + Serials.hex(Serials.parse(serial));
    }

    private static String parameter(String name, Optional<?> value) {
        return value.map(given -> "&" + name + "=" + URLEncoder.encode(given.toString(), UTF_8))
                .orElse("");
    }
}
