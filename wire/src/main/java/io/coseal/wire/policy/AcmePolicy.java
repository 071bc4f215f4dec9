package io.coseal.wire.policy;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Optional;

/**
 * How the nodes validate ACME challenges for one CA. The administrators sign it.
 * @param profile its CRL's address has {ca} where the issuing generation's name goes
 *
 * @param resolver HOST:PORT; without one, each node's own
 * @param networks all that validation may connect to; empty for any but the special ones, such as loopback
 * @param caaIdentity the domain that CAA records must name; without one, they are not checked
 * @param requireBinding whether each account must be bound to a credential
 */
public record AcmePolicy(
        ProfileTerms profile,
        int httpPort,
        int tlsPort,
        Optional<String> resolver,
        List<String> networks,
        Optional<String> caaIdentity,
        boolean requireBinding) {
    private static final int DNS_PORT = 53;

    public AcmePolicy {
        requirePort(httpPort);
        requirePort(tlsPort);
        resolver.ifPresent(AcmePolicy::parseResolver);
        networks.forEach(IpRange::parse);
        if (caaIdentity.filter(name -> !Names.isHostName(name)).isPresent()) {
            throw Problem.INVALID.because("the CA's name in CAA records is a domain, such as ca.example.com");
        }
    }

    /** Not resolved. */
    public Optional<InetSocketAddress> resolverAddress() {
        return resolver.map(AcmePolicy::parseResolver);
    }

    /** @param address the issuing generation's name in URLs */
    public ProfileTerms termsAt(String address) {
        return new ProfileTerms(
                profile.name(),
                profile.days(),
                profile.keyUsages(),
                profile.extendedKeyUsages(),
                profile.policyOids(),
                profile.crlUrl().map(url -> url.replace("{ca}", address)));
    }

    public Bytes digest() {
        return Bytes.digestOf(Json.bytes(this));
    }

    private static InetSocketAddress parseResolver(String text) {
        String advice = "'" + Text.brief(text) + "' is not a resolver such as 10.0.0.53:53 or [fd00::53]:53";
        try {
            URI parsed = new URI("dns://" + text);
            if (parsed.getHost() == null || parsed.getUserInfo() != null || !text.equals(parsed.getRawAuthority())) {
                throw Problem.INVALID.because(advice);
            }
            return InetSocketAddress.createUnresolved(
                    parsed.getHost(), requirePort(parsed.getPort() < 0 ? DNS_PORT : parsed.getPort()));
        } catch (URISyntaxException e) {
            throw Problem.INVALID.because(advice, e);
        }
    }

    private static int requirePort(int port) {
        if (port < 1 || port > 65535) {
            throw Problem.INVALID.because("a port is from 1 to 65535, not " + port);
        }
        return port;
    }
}
