package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.acme.ClientKey;
import io.coseal.node.acme.LoopbackDns;
import io.coseal.node.acme.LoopbackSite;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.cert.X509CertificateHolder;
import org.jose4j.json.JsonUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** RFC 8555 and RFC 9773, request by request, on a CA under {@code --proof caller}. */
@ExtendWith(LocalServers.class)
class AcmeProtocolTest {
    private static Operator operator;
    private static LoopbackDns dns;
    private static LoopbackSite site;
    private static String directory;
    private static HttpClient http;

    @BeforeAll
    static void start(Operator shared, @TempDir Path zone) throws Exception {
        operator = shared;
        dns = new LoopbackDns(zone);
        site = new LoopbackSite("127.0.0.1", 0);
        operator.createCa("protocol", "--proof", "caller", "--permit", "DNS:a.test", "--permit", "IP:127.0.0.0/8");
        directory = enable("protocol", "");
        http = new ServiceTls(operator).client();
    }

    @AfterAll
    static void stop() {
        dns.close();
        site.close();
    }

    @Test
    void aRequestCountsOnceForItsOwnUrlAndAccount() throws Exception {
        AcmeClient client = client();
        String own = client.account();
        String once = client.key().sign(client.headers(own, "kid", own), "");
        assertThat(client.send(own, once).text("status")).isEqualTo("valid");

        client.send(own, once).isError(400, "badNonce");
        Map<String, Object> forged = client.headers(own, "kid", own);
        forged.compute("nonce", (name, nonce) -> nonce.toString().substring(0, 40) + "AAAAAAAA");
        client.send(own, client.key().sign(forged, "")).isError(400, "badNonce");
        client.send(own, client.key().sign(client.headers("new-order", "kid", own), ""))
                .isError(403, "unauthorized");
        client.send(own, ClientKey.generate().sign(client.headers(own, "kid", own), ""))
                .isError(400, "malformed");
        client.send(own, client.key().sign(client.headers(own, "kid", own + "0"), ""))
                .isError(400, "accountDoesNotExist");
        AcmeClient.Answer order = client.order("own.a.test");
        AcmeClient other = client();
        for (String url : List.of(
                own, own + "/orders", order.location(), order.authorizations().get(0), order.text("finalize"))) {
            other.post(url, "").isError(403, "unauthorized");
        }
        assertThat(client.post(own + "/orders", "").http().body()).contains(order.location());
    }

    @Test
    void badInputGetsItsErrorType() throws Exception {
        AcmeClient client = client();
        for (String body : List.of(
                "",
                "[]",
                "{}",
                "[".repeat(9000),
                "{\"protected\":\"e30\",\"payload\":1,\"signature\":\"\"}",
                "{\"protected\":\"A\",\"payload\":\"\",\"signature\":\"\"}")) {
            client.send("new-order", body).isError(400, "malformed");
        }
        client.send("new-order", " ".repeat(70_000)).isError(413, "malformed");
        client.send(HttpRequest.newBuilder(URI.create(client.url("new-order")))
                        .POST(HttpRequest.BodyPublishers.noBody()))
                .isError(415, "malformed");
        client.get("new-order").isError(405, "malformed");
        client.send("new-order", ClientKey.sign(new SecretKeySpec(new byte[32], "HMAC"), Map.of("alg", "HS256"), ""))
                .isError(400, "badSignatureAlgorithm");
        client.send(
                        "new-account",
                        client.key().sign(client.headers("new-account", "jwk", Map.of("kty", "oct", "k", "AA")), "{}"))
                .isError(400, "badPublicKey");
        new AcmeClient(http, directory)
                .register(Map.of("onlyReturnExisting", true))
                .isError(400, "accountDoesNotExist");
        new AcmeClient(http, directory)
                .register(Map.of("contact", List.of("tel:1")))
                .isError(400, "unsupportedContact");
        new AcmeClient(http, directory)
                .register(Map.of("contact", List.of("mailto:a@b.test,c@b.test")))
                .isError(400, "invalidContact");
        client.post("new-order", "{\"identifiers\":[{\"type\":\"email\",\"value\":\"a@a.test\"}]}")
                .isError(400, "unsupportedIdentifier");
        client.order().isError(400, "malformed");
        for (String name : List.of("b.test", "a_b.a.test", "10.0.0.1", "x.*.a.test")) {
            client.order(name).isError(400, "rejectedIdentifier");
        }
        new AcmeClient(http, directory.replace("protocol", "none"))
                .get("directory")
                .isError(404, "malformed");
    }

    @Test
    void anOrderOutlivesAKeyChangeARestartAndANode(Servers servers) throws Exception {
        AcmeClient client = client();
        String[] names = {"WWW.a.test", "127.0.0.1"};
        ClientKey server = ClientKey.generate();
        AcmeClient.Answer order = client.order(names);
        client.post(order.text("finalize"), server.finalization(names)).isError(403, "orderNotReady");
        servers.stopNodes(List.of(1));
        servers.await();
        client.prove(order, site);

        ClientKey next = ClientKey.generate();
        ClientKey taken = client().key();
        client.changeKey(next, client.key(), client.key()).isError(400, "malformed");
        client.changeKey(next, next, taken).isError(400, "malformed");
        client.changeKey(taken, taken, client.key()).isError(409, "malformed");
        assertThat(client.changeKey(next, next, client.key()).text("status")).isEqualTo("valid");
        String signedBefore = next.sign(client.headers(order.location(), "kid", client.account()), "");
        servers.stopService();
        servers.up();

        client.turnTo(directory);
        assertThat(client.send(order.location(), signedBefore).text("status")).isEqualTo("ready");
        client.post(order.text("finalize"), server.finalization("www.a.test")).isError(400, "badCSR");
        client.post(order.text("finalize"), next.finalization(names)).isError(400, "badCSR");
        client.post(order.text("finalize"), "{\"csr\":\"AAAA\"}").isError(400, "badCSR");
        List<X509CertificateHolder> chain = client.finish(order, server, names);
        Path leaf =
                operator.file(Pem.certificate(Certificates.encode(chain.get(0))).getBytes(UTF_8));
        Tool.openssl()
                .run(
                        "verify -x509_strict -verify_ip 127.0.0.1 -verify_hostname www.a.test -CAfile",
                        operator.save("ca cert protocol"),
                        leaf)
                .ok();
        assertThat(client.post(client.account(), "{\"status\":\"deactivated\"}").text("status"))
                .isEqualTo("deactivated");
        client.order(names).isError(401, "unauthorized");
    }

    @Test
    void aFailedChallengeEndsItsOrderAndFailuresAreLimited() throws Exception {
        AcmeClient client = client();
        AcmeClient.Answer order = client.order("unmet.a.test");
        assertThat(client.post(order.authorizations().get(0) + "/dns-01", "{}")
                        .http()
                        .body())
                .contains("\"invalid\"", "incorrectResponse", "TXT");
        assertThat(client.post(order.location(), "").text("status")).isEqualTo("invalid");

        // The hour may turn in between.
        AcmeClient.Answer last = order;
        for (int tries = 0; tries < 22 && last.http().statusCode() != 429; tries++) {
            last = client.post(client.order("unmet.a.test").authorizations().get(0) + "/http-01", "{}");
        }
        last.isError(429, "rateLimited");
        assertThat(last.http().headers().firstValue("Retry-After")).isPresent();
        AcmeClient holder = client();
        AcmeClient.Answer met = holder.prove(holder.order("unmet.a.test"), site);
        holder.post(met.authorizations().get(0), "{\"status\":\"deactivated\"}");
        assertThat(holder.post(met.location(), "").text("status")).isEqualTo("invalid");
    }

    @Test
    void whoMayRevokeAndWhenToRenew() throws Exception {
        AcmeClient owner = client();
        ClientKey server = ClientKey.generate();
        List<X509CertificateHolder> chain =
                owner.finish(owner.prove(owner.order("old.a.test"), site), server, "old.a.test");
        X509CertificateHolder leaf = chain.get(0);
        String id = ClientKey.base64(Certificates.keyIdentifier(chain.get(1)).getKeyIdentifier()) + "."
                + ClientKey.base64(leaf.getSerialNumber().toByteArray());
        assertThat(windowStart(owner, id))
                .isBetween(
                        Instant.now().plus(Duration.ofDays(59)), Instant.now().plus(Duration.ofDays(61)));
        String renewal = JsonUtil.toJson(Map.of("identifiers", AcmeClient.identifiers("old.a.test"), "replaces", id));
        AcmeClient stranger = client();
        stranger.post("new-order", renewal).isError(400, "malformed");
        owner.finish(owner.prove(owner.post("new-order", renewal), site), ClientKey.generate(), "old.a.test");
        owner.post("new-order", renewal).isError(409, "alreadyReplaced");

        stranger.order("old.a.test");
        stranger.post("revoke-cert", revocation(leaf, 4)).isError(403, "unauthorized");
        stranger.send(
                        "revoke-cert",
                        stranger.key()
                                .sign(
                                        stranger.headers(
                                                "revoke-cert",
                                                "jwk",
                                                stranger.key().jwk()),
                                        revocation(leaf, 4)))
                .isError(403, "unauthorized");
        owner.post("revoke-cert", revocation(chain.get(1), 4)).isError(403, "unauthorized");
        owner.post("revoke-cert", revocation(leaf, 6)).isError(400, "badRevocationReason");
        stranger.prove(stranger.order("old.a.test"), site);
        stranger.post("revoke-cert", revocation(leaf, 1)).isError(403, "unauthorized");
        assertThat(stranger.post("revoke-cert", revocation(leaf, 4)).http().statusCode())
                .isEqualTo(200);
        owner.post("revoke-cert", revocation(leaf, 4)).isError(400, "alreadyRevoked");
        assertThat(owner.send(
                                "revoke-cert",
                                server.sign(owner.headers("revoke-cert", "jwk", server.jwk()), revocation(leaf, 1)))
                        .http()
                        .statusCode())
                .isEqualTo(200);
        assertThat(windowStart(owner, id)).isBefore(Instant.now());
        owner.post(owner.prove(owner.order("old.a.test"), site).text("finalize"), server.finalization("old.a.test"))
                .isError(400, "badCSR");
    }

    @Test
    void aBindingTiesAnAccountToACredential() throws Exception {
        operator.createCa("bound");
        AcmeClient client = new AcmeClient(http, enable("bound", " --require-binding"));
        Path home = operator.newFile();
        operator.run("credential add team --ca bound --permit DNS:team.test --home", home)
                .ok();
        byte[] secret = Base64.getUrlDecoder()
                .decode(operator.run("acme bind team").ok().strip());

        client.register(Map.of()).isError(400, "externalAccountRequired");
        client.register(binding(client, new byte[32], client.key())).isError(403, "unauthorized");
        client.register(binding(client, secret, ClientKey.generate())).isError(403, "unauthorized");
        client.register(binding(client, secret, client.key()));
        client.order("a.test").isError(400, "rejectedIdentifier");
        client.finish(client.prove(client.order("www.team.test"), site), ClientKey.generate(), "www.team.test");
        assertThat(operator.run("audit log --caller team").ok()).contains("www.team.test");
        operator.run("credential remove team").ok();
        operator.run("credential add team --ca bound --home", operator.newFile())
                .ok();
        client.order("www.team.test").isError(403, "unauthorized");
        operator.run("acme disable --ca bound").ok();
        client.get("directory").isError(404, "malformed");
    }

    private static String enable(String ca, String more) {
        return operator.run("acme enable --network 127.0.0.1 --ca " + ca + " --resolver " + dns.address()
                        + " --http-port " + site.port() + more)
                .ok()
                .strip();
    }

    private static AcmeClient client() throws Exception {
        return new AcmeClient(http, directory).registered();
    }

    private static String revocation(X509CertificateHolder certificate, int reason) throws IOException {
        return JsonUtil.toJson(Map.of("certificate", ClientKey.base64(certificate.getEncoded()), "reason", reason));
    }

    private static Instant windowStart(AcmeClient client, String id) {
        return Instant.parse(client.get("renewal-info/" + id)
                .json()
                .getAsJsonObject("suggestedWindow")
                .get("start")
                .getAsString());
    }

    private static Map<String, ?> binding(AcmeClient client, byte[] secret, ClientKey bound) throws Exception {
        String jws = ClientKey.sign(
                new SecretKeySpec(secret, "HMAC"),
                Map.of("alg", "HS256", "kid", "team", "url", client.url("new-account")),
                JsonUtil.toJson(bound.jwk()));
        return Map.of("externalAccountBinding", JsonUtil.parseJson(jws));
    }
}
