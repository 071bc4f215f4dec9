package io.coseal.node.acme;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.coseal.wire.CosealException;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Optional;
import java.util.Set;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/** http-01, RFC 8555 §8.3. Each redirect goes through the guard again, and only to the policy's two ports. */
record HttpChallenge(AcmePolicy policy, GuardedConnector connector) {
    private static final int MOST_REDIRECTS = 10;
    private static final int LARGEST_BODY = 1024;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final Http1Config LIMITS =
            Http1Config.custom().setMaxLineLength(8 << 10).setMaxHeaderCount(64).build();

    private record Answer(int status, Optional<String> location, String body) {}

    void require(AcmeChallenge challenge) {
        String host = challenge.identifier().value();
        URI url = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + "/.well-known/acme-challenge/"
                + challenge.token());
        Answer answer = get(url);
        for (int followed = 0; REDIRECTS.contains(answer.status) && answer.location.isPresent(); followed++) {
            if (followed == MOST_REDIRECTS) {
                throw new UnmetChallenge(
                        AcmeChallenge.Fault.CONNECTION, host + " redirects more than " + MOST_REDIRECTS + " times");
            }
            url = redirected(url, answer.location.get());
            answer = get(url);
        }
        if (answer.status != 200 || !answer.body.stripTrailing().equals(challenge.keyAuthorization())) {
            throw new UnmetChallenge(
                    AcmeChallenge.Fault.INCORRECT_RESPONSE,
                    host + " answers the challenge's URL with status " + answer.status
                            + ", and not with this account's key authorization");
        }
    }

    private URI redirected(URI from, String location) {
        try {
            URI to = URI.create(from.resolve(location).toASCIIString());
            if (("http".equals(to.getScheme()) || isSecure(to))
                    && to.getHost() != null
                    && (to.getPort() < 0 || to.getPort() == portOf(to))
                    && !hostOf(to).isWildcard()) {
                return to;
            }
        } catch (IllegalArgumentException | CosealException e) {
            throw new UnmetChallenge(AcmeChallenge.Fault.CONNECTION, "a redirect is not to a valid URL");
        }
        throw new UnmetChallenge(
                AcmeChallenge.Fault.CONNECTION,
                "a redirect must be to http on port " + policy.httpPort() + ", or to https on port "
                        + policy.tlsPort());
    }

    private Answer get(URI url) {
        Identifier host = hostOf(url);
        int port = portOf(url);
        String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
        ClassicHttpRequest request = new BasicClassicHttpRequest(
                "GET", (String) null, null, url.getRawQuery() == null ? path : path + "?" + url.getRawQuery());
        request.setHeader(HttpHeaders.HOST, url.getHost() + (port == (isSecure(url) ? 443 : 80) ? "" : ":" + port));
        request.setHeader(HttpHeaders.USER_AGENT, "coseal");
        request.setHeader(HttpHeaders.CONNECTION, "close");
        try (Socket plain = connector.connect(host, port)) {
            DefaultBHttpClientConnection connection = new DefaultBHttpClientConnection(LIMITS);
            Optional<String> serverName = Optional.of(host.value()).filter(any -> host.type() == Identifier.Type.DNS);
            connection.bind(isSecure(url) ? GuardedConnector.secure(plain, serverName) : plain);
            connection.sendRequestHeader(request);
            connection.flush();
            return read(connection);
        } catch (IOException | HttpException e) {
            throw new UnmetChallenge(
                    AcmeChallenge.Fault.CONNECTION, host.value() + " gave no proper HTTP answer in time");
        }
    }

    private static Answer read(DefaultBHttpClientConnection connection) throws IOException, HttpException {
        ClassicHttpResponse response = connection.receiveResponseHeader();
        if (response == null) {
            throw new EOFException();
        }
        byte[] body = {};
        if (response.getCode() == 200) {
            connection.receiveResponseEntity(response);
            body = response.getEntity().getContent().readNBytes(LARGEST_BODY + 1);
        }
        Optional<String> location = Optional.ofNullable(response.getFirstHeader(HttpHeaders.LOCATION))
                .map(header -> header.getValue());
        return new Answer(response.getCode(), location, body.length > LARGEST_BODY ? "" : new String(body, US_ASCII));
    }

    private int portOf(URI url) {
        return isSecure(url) ? policy.tlsPort() : policy.httpPort();
    }

    private static boolean isSecure(URI url) {
        return "https".equals(url.getScheme());
    }

    private static Identifier hostOf(URI url) {
        return Identifier.ofHost(url.getHost().replaceAll("^\\[|[].]$", ""));
    }
}
