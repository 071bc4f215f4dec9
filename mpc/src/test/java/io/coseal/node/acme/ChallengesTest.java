package io.coseal.node.acme;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.coseal.wire.Bytes;
import io.coseal.wire.Deadline;
import io.coseal.wire.Pause;
import io.coseal.wire.acme.AcmeChallenge;
import io.coseal.wire.acme.AcmeChallenge.Fault;
import io.coseal.wire.acme.AcmeChallenge.Method;
import io.coseal.wire.acme.Identifier;
import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.ProfileTerms;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node accepts as a challenge that is met, against servers that the test starts on loopback. */
class ChallengesTest {
    static final ProfileTerms PROFILE =
            new ProfileTerms("tls-server", 90, List.of(), List.of("serverAuth"), List.of(), Optional.empty());

    private static final AcmeChallenge BY_HTTP = challenge("www.a.test", Method.HTTP);
    private static final String PATH = LoopbackSite.CHALLENGES + BY_HTTP.token();

    private LoopbackDns dns;
    private LoopbackSite site;
    private ServerSocket raw;

    @FunctionalInterface
    private interface Peer {
        void talk(Socket socket) throws Exception;
    }

    @BeforeEach
    void start(@TempDir Path zone) throws IOException {
        dns = new LoopbackDns(zone);
        site = new LoopbackSite("127.0.0.1", 0);
        raw = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    }

    @AfterEach
    void stop() throws IOException {
        dns.close();
        site.close();
        raw.close();
    }

    @Test
    void httpNeedsTheWholeKeyAuthorizationAndQuotesNothing() {
        for (String body : List.of(
                "private page",
                BY_HTTP.token(),
                BY_HTTP.keyAuthorization() + "x",
                BY_HTTP.keyAuthorization() + " ".repeat(2000))) {
            site.serve(PATH, 200, body);
            assertThat(unmet(BY_HTTP, Fault.INCORRECT_RESPONSE)).doesNotContain(body);
        }
        site.serve(PATH, 404, BY_HTTP.keyAuthorization());
        unmet(BY_HTTP, Fault.INCORRECT_RESPONSE);
        site.meet(BY_HTTP);
        validate(BY_HTTP);
        validate(challenge("127.0.0.1", Method.HTTP));
        dns.set("www.a.test", "A");
        assertThat(unmet(BY_HTTP, Fault.DNS)).contains("no address");
    }

    @Test
    void noLookupOrRedirectLeadsOutOfThePermittedNetworks() throws IOException {
        try (LoopbackSite outside = new LoopbackSite("127.0.0.2", site.port())) {
            outside.meet(BY_HTTP);
            dns.set("outside.test", "A", "127.0.0.2");
            dns.set("alias.test", "CNAME", "outside.test.");
            for (String host : List.of("outside.test", "alias.test", "127.0.0.2")) {
                assertThat(unmet(challenge(host, Method.HTTP), Fault.CONNECTION))
                        .contains("outside the networks");
                assertThat(unmet(challenge(host, Method.TLS_ALPN), Fault.CONNECTION))
                        .contains("outside the networks");
                site.redirect(PATH, "http://" + host + PATH);
                assertThat(unmet(BY_HTTP, Fault.CONNECTION)).contains("outside the networks");
            }
            assertThat(outside.requests()).isZero();
        }
    }

    @Test
    void redirectsAreFewAndStayOnThePolicysPorts() {
        site.serve("/moved", 200, BY_HTTP.keyAuthorization());
        for (String location : List.of("/moved?x=1", "http://b.test:" + site.port() + "/moved")) {
            site.redirect(PATH, location);
            validate(BY_HTTP);
        }
        for (String location : List.of(
                "http://b.test:" + raw.getLocalPort() + "/moved",
                "ftp://b.test/moved",
                "file:/moved",
                "http://b test/",
                PATH)) {
            site.redirect(PATH, location);
            assertThat(unmet(BY_HTTP, Fault.CONNECTION)).contains("redirect");
        }
    }

    @Test
    void aRedirectToHttpsIsFollowedWhateverTheCertificate() {
        site.redirect(PATH, "https://www.a.test/");
        answerOnce(socket -> {
            SSLSocket secure = handshake(socket, "", "other.test", false, Bytes.EMPTY);
            new BufferedReader(new InputStreamReader(secure.getInputStream(), UTF_8))
                    .lines()
                    .anyMatch(String::isEmpty);
            secure.getOutputStream().write(("HTTP/1.0 200 OK\r\n\r\n" + BY_HTTP.keyAuthorization()).getBytes(UTF_8));
            secure.close();
        });
        validate(BY_HTTP);
    }

    @Test
    void aServerThatTricklesIsCutOff() {
        answerOnce(socket -> {
            socket.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
            while (!socket.isClosed()) {
                socket.getOutputStream().write(' ');
                Pause.of(Duration.ofMillis(200));
            }
        });
        assertThatThrownBy(() -> ChallengeValidator.require(
                        challenge("127.0.0.1", Method.HTTP),
                        policy(raw.getLocalPort()),
                        Deadline.after(Duration.ofSeconds(1))))
                .isInstanceOfSatisfying(
                        UnmetChallenge.class, cut -> assertThat(cut.fault()).isEqualTo(Fault.CONNECTION));
    }

    @Test
    void dnsFollowsAnAliasAndLooksBelowAWildcard() {
        AcmeChallenge wildcard = challenge("*.a.test", Method.DNS);
        dns.set("_acme-challenge.a.test", "CNAME", "delegated.test.");
        dns.set("delegated.test", "TXT", "other");
        unmet(wildcard, Fault.INCORRECT_RESPONSE);
        dns.set("delegated.test", "TXT", "SERVFAIL");
        unmet(wildcard, Fault.DNS);
        dns.set(
                "delegated.test",
                "TXT",
                "other",
                ClientKey.base64(wildcard.keyAuthorizationDigest().toArray()));
        validate(wildcard);
    }

    @Test
    void theNearestCaaRecordsDecide() {
        AcmeChallenge wildcard = challenge("*.a.test", Method.DNS);
        dns.set(
                "_acme-challenge.a.test",
                "TXT",
                ClientKey.base64(wildcard.keyAuthorizationDigest().toArray()));
        site.meet(BY_HTTP);
        for (String record :
                List.of("0 issue other.test", "0 issue \";\"", "0 issue \"ca.test; account=7\"", "128 unknown x")) {
            dns.set("a.test", "CAA", record);
            unmet(BY_HTTP, Fault.CAA);
            unmet(wildcard, Fault.CAA);
        }
        dns.set("a.test", "CAA", "0 issue CA.test", "0 issuewild other.test");
        dns.set("test", "CAA", "0 issue other.test");
        validate(BY_HTTP);
        unmet(wildcard, Fault.CAA);
        dns.set("www.a.test", "CAA", "SERVFAIL");
        unmet(BY_HTTP, Fault.DNS);
    }

    @Test
    void tlsAlpnNeedsTheProtocolTheNameAndACriticalDigest() {
        AcmeChallenge challenge = challenge("www.a.test", Method.TLS_ALPN);
        Bytes digest = challenge.keyAuthorizationDigest();
        answerOnce(socket -> handshake(socket, "", "www.a.test", true, digest));
        unmet(challenge, Fault.TLS);
        answerOnce(socket -> handshake(socket, "acme-tls/1", "b.test", true, digest));
        unmet(challenge, Fault.INCORRECT_RESPONSE);
        answerOnce(socket -> handshake(socket, "acme-tls/1", "www.a.test", false, digest));
        unmet(challenge, Fault.INCORRECT_RESPONSE);
        answerOnce(socket -> handshake(socket, "acme-tls/1", "www.a.test", true, Bytes.random(32)));
        unmet(challenge, Fault.INCORRECT_RESPONSE);
        for (String host : List.of("www.a.test", "127.0.0.1")) {
            answerOnce(socket -> handshake(socket, "acme-tls/1", host, true, digest));
            validate(challenge(host, Method.TLS_ALPN));
        }
    }

    private static AcmeChallenge challenge(String host, Method method) {
        return new AcmeChallenge(Identifier.ofHost(host), method, "t".repeat(22), "k".repeat(43));
    }

    private AcmePolicy policy(int httpPort) {
        return new AcmePolicy(
                PROFILE,
                httpPort,
                raw.getLocalPort(),
                Optional.of(dns.address()),
                List.of("127.0.0.1"),
                Optional.of("ca.test"),
                false);
    }

    private void validate(AcmeChallenge challenge) {
        ChallengeValidator.require(challenge, policy(site.port()), Deadline.after(Duration.ofSeconds(30)));
    }

    private String unmet(AcmeChallenge challenge, Fault fault) {
        UnmetChallenge failure = assertThrows(UnmetChallenge.class, () -> validate(challenge));
        assertThat(failure.fault()).as(failure.getMessage()).isEqualTo(fault);
        return failure.getMessage();
    }

    /** The socket stays open until the node has closed its end. */
    private void answerOnce(Peer peer) {
        new Thread(new FutureTask<>(() -> {
                    try (Socket socket = raw.accept()) {
                        peer.talk(socket);
                        return socket.getInputStream().readAllBytes();
                    }
                }))
                .start();
    }

    private static SSLSocket handshake(Socket socket, String protocol, String host, boolean critical, Bytes digest)
            throws Exception {
        ClientKey key = ClientKey.generate();
        X500Name name = new X500Name("CN=challenge");
        X509Certificate certificate = new JcaX509CertificateConverter()
                .getCertificate(new JcaX509v3CertificateBuilder(
                                name,
                                BigInteger.ONE,
                                new Date(0),
                                new Date(1000),
                                name,
                                key.pair().getPublic())
                        .addExtension(
                                Extension.subjectAlternativeName,
                                false,
                                new GeneralNames(Identifier.ofHost(host).toGeneralName()))
                        .addExtension(
                                new ASN1ObjectIdentifier("1.3.6.1.5.5.7.1.31"),
                                critical,
                                new DEROctetString(digest.toArray()))
                        .build(new JcaContentSignerBuilder("SHA256withECDSA")
                                .build(key.pair().getPrivate())));
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setKeyEntry("key", key.pair().getPrivate(), new char[0], new X509Certificate[] {certificate});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        SSLSocket secure = (SSLSocket) context.getSocketFactory().createSocket(socket, null, false);
        secure.setHandshakeApplicationProtocolSelector((ignored, offered) -> protocol);
        secure.startHandshake();
        return secure;
    }
}
