package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.coseal.node.acme.ClientKey;
import io.coseal.signer.store.Database;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Pem;
import io.coseal.wire.x509.Serials;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.est.CACertsResponse;
import org.bouncycastle.est.ESTException;
import org.bouncycastle.est.ESTService;
import org.bouncycastle.est.HttpAuth;
import org.bouncycastle.est.jcajce.JcaHttpAuthBuilder;
import org.bouncycastle.est.jcajce.JsseESTServiceBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;

/** Bouncy Castle's EST client, against a CA under {@code --proof caller}. */
@ExtendWith(LocalServers.class)
class EstTest {
    private static final String DEVICE = "one.sensors.test";

    private static Operator operator;
    private static Path root;
    private static URI url;

    @BeforeAll
    static void start(Operator shared) {
        operator = shared;
        root = operator.createCa("devices", "--proof", "caller");
        url = URI.create(operator.run("est enable --ca devices").ok().strip());
    }

    @Test
    void aDeviceEnrolsWithAPasswordAndRenewsWithItsCertificate() throws Exception {
        HttpAuth sensors = login("sensors", user("sensors"));
        ESTService anonymous = builder().build();
        CACertsResponse published = anonymous.getCACerts();
        assertThat(published.getCertificateStore().getMatches(null)).containsExactly(Operator.read(root));
        assertThat(anonymous.getCSRAttributes().hasAttributesResponse()).isFalse();

        ClientKey first = ClientKey.generate();
        X509CertificateHolder enrolled = enrol(anonymous, false, first, DEVICE, sensors);
        ESTService device = showing(first, enrolled);
        Path renewed = operator.file(
                Pem.certificate(Certificates.encode(enrol(device, true, ClientKey.generate(), DEVICE, null)))
                        .getBytes(UTF_8));
        Tool.openssl()
                .run("verify -x509_strict -purpose sslclient -verify_hostname " + DEVICE + " -CAfile", root, renewed)
                .ok();
        assertThat(operator.run("audit log --caller sensors").ok())
                .contains(Operator.serialOf(renewed))
                .doesNotContain("says the service");

        refused(403, () -> enrol(anonymous, false, first, "www.bank.test", sensors));
        refused(403, () -> enrol(device, true, first, "two.sensors.test", null));
        refused(403, () -> device.simpleEnroll(true, first.request("CN=" + DEVICE, DEVICE, "two.sensors.test"), null));
        refused(403, () -> device.simpleEnroll(true, first.request("CN=two.sensors.test", DEVICE), null));
        refused(401, () -> enrol(anonymous, true, first, DEVICE, null));
        ClientKey forger = ClientKey.generate();
        X509CertificateHolder copy = new X509v3CertificateBuilder(
                        enrolled.getIssuer(),
                        enrolled.getSerialNumber(),
                        enrolled.getNotBefore(),
                        enrolled.getNotAfter(),
                        enrolled.getSubject(),
                        forger.info())
                .addExtension(enrolled.getExtension(Extension.subjectAlternativeName))
                .build(new JcaContentSignerBuilder("SHA256withECDSA")
                        .build(forger.pair().getPrivate()));
        refused(401, () -> enrol(showing(forger, copy), true, forger, DEVICE, null));
        operator.run("revoke --ca devices --serial " + Serials.hex(enrolled.getSerialNumber()))
                .ok();
        refused(401, () -> enrol(device, true, first, DEVICE, null));
    }

    @Test
    void aPasswordIsHashedReplacedRemovedAndHardToGuess(Servers servers) throws Exception {
        String old = user("meters");
        String password = user("meters");
        ESTService client = builder().build();
        ClientKey key = ClientKey.generate();
        assertThat(servers.bean(Database.class)
                        .list(row -> row.getString(1), "SELECT password_hash FROM est_user WHERE name = 'meters'"))
                .singleElement()
                .asString()
                .startsWith("$2a$")
                .doesNotContain(password);

        refused(401, () -> enrol(client, false, key, DEVICE, login("meters", old)));
        refused(401, () -> enrol(client, false, key, DEVICE, login("nobody", password)));
        enrol(client, false, key, DEVICE, login("meters", password));
        operator.run("credential remove meters").ok();
        refused(401, () -> enrol(client, false, key, DEVICE, login("meters", password)));

        // The period may turn in between.
        HttpAuth guess = login("guessed", "guess");
        List<Integer> statuses = new ArrayList<>();
        for (int tries = 0; tries < 22 && !statuses.contains(429); tries++) {
            statuses.add(statusOf(() -> enrol(client, false, key, DEVICE, guess)));
        }
        assertThat(statuses).startsWith(401).endsWith(429);
    }

    @Test
    void aUserTakesNoMembersNameAndOnlyAnEnabledCaAnswers() throws Exception {
        operator.createCa("no-est");
        assertThat(operator.run("est user " + operator.home().identity().name() + " --ca devices")
                        .all())
                .contains("is in the roster");
        HttpRequest request =
                HttpRequest.newBuilder(url.resolve("no-est/cacerts")).build();
        assertThat(new ServiceTls(operator)
                        .client()
                        .send(request, HttpResponse.BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(404);
    }

    @Test
    void aRootThatHasRolledOverPublishesItsLinks() throws Exception {
        operator.createCa("rolled");
        operator.run("est enable --ca rolled").ok();
        operator.run("ca renew rolled --new-key").ok();
        List<X509CertificateHolder> links =
                Certificates.read(operator.run("ca cert rolled --links").ok().getBytes(UTF_8));

        assertThat(builder()
                        .withLabel("rolled")
                        .build()
                        .getCACerts()
                        .getCertificateStore()
                        .getMatches(null))
                .hasSize(3)
                .containsAll(links);
    }

    private static String user(String name) {
        return operator.run("est user " + name + " --ca devices --permit DNS:sensors.test")
                .ok()
                .strip();
    }

    private static HttpAuth login(String name, String password) throws OperatorCreationException {
        return new JcaHttpAuthBuilder(name, password.toCharArray()).build();
    }

    private static JsseESTServiceBuilder builder() throws Exception {
        JsseESTServiceBuilder builder =
                new JsseESTServiceBuilder(url.getAuthority(), (X509TrustManager) new ServiceTls(operator).trust()[0]);
        builder.withLabel("devices");
        return builder;
    }

    private static ESTService showing(ClientKey key, X509CertificateHolder certificate) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setKeyEntry(
                "device", key.pair().getPrivate(), new char[0], new X509Certificate[] {ServiceTls.convert(certificate)
                });
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, new char[0]);
        return builder().withKeyManagers(keys.getKeyManagers()).build();
    }

    private static X509CertificateHolder enrol(
            ESTService client, boolean again, ClientKey key, String host, HttpAuth login) throws Exception {
        return ESTService.storeToArray(client.simpleEnroll(again, key.request("CN=" + host, host), login)
                .getStore())[0];
    }

    private static int statusOf(Executable attempt) {
        return assertThrows(ESTException.class, attempt).getStatusCode();
    }

    private static void refused(int status, Executable attempt) {
        assertThat(statusOf(attempt)).isEqualTo(status);
    }
}
