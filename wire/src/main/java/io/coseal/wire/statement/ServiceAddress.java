package io.coseal.wire.statement;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/**
 * Where a service's replicas are, and how to know them.
 *
 * @param certificate the one TLS certificate that they may show, in DER
 */
public record ServiceAddress(List<String> urls, Bytes certificate) {
    public ServiceAddress {
        if (urls.isEmpty()) {
            throw Problem.INVALID.because("\"urls\" lists no service");
        }
        urls = urls.stream().map(ServiceAddress::requireHttps).toList();
    }

    private static String requireHttps(String url) {
        String advice = "\"urls\": '" + Text.brief(url) + "' is not a URL such as https://signer.example.com:8443";
        try {
            URI parsed = new URI(url.strip());
            if (!"https".equals(parsed.getScheme())
                    || parsed.getHost() == null
                    || parsed.getPort() > 65535
                    || parsed.getQuery() != null) {
                throw Problem.INVALID.because(advice);
            }
            return parsed.toString().replaceFirst("/+$", "");
        } catch (URISyntaxException e) {
            throw Problem.INVALID.because(advice, e);
        }
    }
}
