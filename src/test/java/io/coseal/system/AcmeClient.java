package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.coseal.node.acme.ClientKey;
import io.coseal.node.acme.LoopbackSite;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.x509.IpRange;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jose4j.json.JsonUtil;

/** An ACME client for what real ones never send. */
final class AcmeClient {
    record Answer(HttpResponse<String> http) {
        JsonObject json() {
            return JsonParser.parseString(http.body()).getAsJsonObject();
        }

        String text(String member) {
            assertThat(json().has(member)).as(http.body()).isTrue();
            return json().get(member).getAsString();
        }

        String location() {
            return http.headers().firstValue("Location").orElseThrow(() -> new AssertionError(http.body()));
        }

        List<String> authorizations() {
            return json().getAsJsonArray("authorizations").asList().stream()
                    .map(JsonElement::getAsString)
                    .toList();
        }

        void isError(int status, String type) {
            assertThat(http.statusCode() + " " + text("type"))
                    .as(http.body())
                    .isEqualTo(status + " urn:ietf:params:acme:error:" + type);
            assertThat(http.headers().firstValue("Replay-Nonce")).isPresent();
        }
    }

    private final HttpClient http;
    private String base;
    private ClientKey key = ClientKey.generate();
    private Optional<String> account = Optional.empty();

    AcmeClient(HttpClient http, String directory) throws GeneralSecurityException {
        this.http = http;
        turnTo(directory);
    }

    void turnTo(String directory) {
        base = directory.replaceFirst("directory$", "");
    }

    ClientKey key() {
        return key;
    }

    String url(String path) {
        return base + path.replaceFirst("^https://[^/]+/acme/[^/]+/", "");
    }

    String account() {
        return account.orElseThrow();
    }

    Answer register(Map<String, ?> payload) throws Exception {
        Answer answer =
                send("new-account", key.sign(headers("new-account", "jwk", key.jwk()), JsonUtil.toJson(payload)));
        account = answer.http.headers().firstValue("Location").or(() -> account);
        return answer;
    }

    AcmeClient registered() throws Exception {
        assertThat(register(Map.of()).http.statusCode()).isEqualTo(201);
        return this;
    }

    Answer changeKey(ClientKey next, ClientKey signer, ClientKey old) throws Exception {
        Answer answer = post(
                "key-change",
                signer.sign(
                        Map.of("jwk", next.jwk(), "url", url("key-change")),
                        JsonUtil.toJson(Map.of("account", account(), "oldKey", old.jwk()))));
        key = answer.http.statusCode() == 200 ? next : key;
        return answer;
    }

    Answer order(String... hosts) throws Exception {
        return post("new-order", JsonUtil.toJson(Map.of("identifiers", identifiers(hosts))));
    }

    static List<Map<String, String>> identifiers(String... hosts) {
        return Stream.of(hosts)
                .map(host -> Map.of("type", IpRange.isAddress(host) ? "ip" : "dns", "value", host))
                .toList();
    }

    /** Meets every challenge by http-01. */
    Answer prove(Answer order, LoopbackSite site) throws Exception {
        for (String authorization : order.authorizations()) {
            String token = post(authorization + "/http-01", "").text("token");
            site.serve(
                    LoopbackSite.CHALLENGES + token,
                    200,
                    token + "." + key.account().thumbprint());
            assertThat(post(authorization + "/http-01", "{}").text("status")).isEqualTo("valid");
        }
        return order;
    }

    /** Gives the chain. */
    List<X509CertificateHolder> finish(Answer order, ClientKey server, String... hosts) throws Exception {
        Answer done = post(order.text("finalize"), server.finalization(hosts));
        return Certificates.read(post(done.text("certificate"), "").http.body().getBytes(UTF_8));
    }

    Answer post(String path, String payload) throws Exception {
        return send(path, key.sign(headers(path, "kid", account()), payload));
    }

    Map<String, Object> headers(String path, String name, Object value) {
        Map<String, Object> headers = new HashMap<>(Map.of(
                "url",
                url(path),
                "nonce",
                get("new-nonce").http.headers().firstValue("Replay-Nonce").orElseThrow()));
        headers.put(name, value);
        return headers;
    }

    Answer get(String path) {
        return send(HttpRequest.newBuilder(URI.create(url(path))));
    }

    Answer send(String path, String body) {
        return send(HttpRequest.newBuilder(URI.create(url(path)))
                .header("Content-Type", "application/jose+json")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    Answer send(HttpRequest.Builder request) {
        return new Answer(http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join());
    }
}
