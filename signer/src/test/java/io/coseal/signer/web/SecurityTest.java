package io.coseal.signer.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.client.Api;
import io.coseal.core.MovableClock;
import io.coseal.signer.SignerService;
import io.coseal.signer.api.EnrolmentApi;
import io.coseal.signer.ca.Principal;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.AccessToken;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Membership;
import io.coseal.wire.statement.Proposal;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

/** The whole application in this process, with no node up. */
class SecurityTest {
    private static final MovableClock CLOCK = new MovableClock();
    private static final Identity CUSTODIAN = Identity.generate("ann");

    private static HomeFolder home;
    private static ConfigurableApplicationContext service;
    private static HttpClient http;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        home = new HomeFolder(folder, CLOCK);
        LocalSetup.of(3).create(home);
        LocalIdentity local = LocalIdentity.in(home.service());
        String members = Json.write(local.roster().current())
                .replace("\"generation\":0", "\"generation\":1")
                .replace("\"custodians\":[]", "\"custodians\":[" + Json.write(CUSTODIAN.publicPart()) + "]");
        Act act = new Act.SetRoster(Json.read(members, Membership.class));
        Proposal change = Proposal.of(local.roster().cluster(), Optional.empty(), 0, act, CLOCK.instant());
        local.roster().follow(local.roster().history().then(home.identity().sign(change)));
        service = SignerService.start(home.service(), local, CLOCK);

        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        InputStream certificate =
                new ByteArrayInputStream(home.settings().service().certificate().toArray());
        trusted.setCertificateEntry(
                "service", CertificateFactory.getInstance("X.509").generateCertificate(certificate));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(null, trust.getTrustManagers(), null);
        http = HttpClient.newBuilder().sslContext(tls).build();
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @Test
    void onlyTheControllersForThePublicHaveRoutesOutsideTheApi() {
        service.getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
                .getHandlerMethods()
                .forEach((route, handler) -> {
                    if (handler.getBeanType().getName().startsWith("io.coseal")
                            && !List.of(
                                            PublicController.class,
                                            HealthController.class,
                                            ApiDescription.class,
                                            AcmeController.class,
                                            EstController.class)
                                    .contains(handler.getBeanType())) {
                        assertThat(route.getPatternValues()).isNotEmpty().allMatch(path -> path.startsWith("/api/"));
                    }
                });
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/v1/keys",
                "/%61pi/v1/keys",
                "//api/v1/keys",
                "/api;x/v1/keys",
                "/api%2Fv1/keys",
                "/health/../api/v1/keys",
                "/API/v1/keys",
                "/api/v1/sittings"
            })
    void noSpellingOfAPathGetsInWithoutAToken(String path) {
        assertThat(call("GET", path, "").statusCode()).isIn(400, 401, 404);
    }

    @Test
    void aTokenWorksUntilItExpires() {
        String token = token(home.identity(), false);
        HttpResponse<String> answer = call("GET", "/api/v1/status", token);
        assertThat(answer.statusCode()).isEqualTo(200);
        assertThat(answer.headers().firstValue(Api.GENERATION)).contains("1");
        assertThat(answer.headers().map())
                .containsKey("x-content-type-options")
                .doesNotContainKeys("set-cookie", "strict-transport-security");

        CLOCK.advance(Duration.ofSeconds(61));
        answer = call("GET", "/api/v1/status", token);
        assertThat(answer.statusCode()).isEqualTo(401);
        assertThat(answer.body()).contains("the token expired");
        assertThat(answer.headers().map()).containsKeys("www-authenticate", "coseal-roster-generation");
    }

    @Test
    void aTokenForReadingChangesNothing() {
        String token = token(home.identity(), true);

        assertThat(call("GET", "/api/v1/proposals", token).statusCode()).isEqualTo(200);
        assertThat(call("POST", "/api/v1/proposals", token).body()).contains("only for reading");
    }

    @Test
    void aCustodianReachesOnlyTheSittings() {
        String token = token(CUSTODIAN, false);

        assertThat(call("GET", "/api/v1/sittings", token).statusCode()).isEqualTo(200);
        assertThat(call("GET", "/api/v1/keys", token).body()).contains("403", "only answers sittings");
        assertThat(call("GET", "/api/v1/sittings/../keys", token).statusCode()).isEqualTo(400);
    }

    @Test
    void aRequesterIsNoAdministrator() {
        String route = "/api/v1/proposals/1/rejection";

        assertThat(call("POST", route, token(Identity.read(home.requesterFile()), false))
                        .body())
                .contains("only an administrator");
        assertThat(call("POST", route, token(home.identity(), false)).body()).contains("there is no proposal 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MA//+A==", "MA%2F%2F%2BA%3D%3D", "/MA%2f/+A=="})
    void anOcspRequestInAUrlReachesTheResponderWhateverItsSlashesAndTokens(String request) {
        HttpRequest.Builder get =
                HttpRequest.newBuilder(URI.create(home.settings().publicUrl() + "/ocsp/web/" + request));

        assertThat(send(get, "junk").headers().firstValue("Content-Type")).contains("application/ocsp-response");
    }

    @ParameterizedTest
    @CsvSource({"POST, /crl/web, GET", "PUT, /ocsp/web, POST", "DELETE, /health, GET"})
    void aWrongMethodIsToldTheRightOnesOnBothPorts(String method, String path, String right) {
        HttpRequest.Builder plain = HttpRequest.newBuilder(
                        URI.create(home.settings().publicUrl() + path))
                .method(method, HttpRequest.BodyPublishers.noBody());
        assertThat(List.of(send(plain, ""), call(method, path, ""))).allSatisfy(answer -> {
            assertThat(answer.statusCode()).isEqualTo(405);
            assertThat(answer.headers().firstValue("Allow").orElseThrow())
                    .contains(right)
                    .doesNotContain(method);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "/ocsp/web/MA//+A==, 200",
        "/health/live, 200",
        "/health/ready, 503",
        "/health, 503",
        "/crl/web, 503",
        "/metrics, 200",
        "/v3/api-docs, 200",
        "/v3/api-docs.yaml, 200",
        "/nowhere, 404"
    })
    void withNoNodeUpTheServiceIsAliveButNotReadyOnBothPorts(String path, int status) {
        assertThat(send(HttpRequest.newBuilder(URI.create(home.settings().publicUrl() + path)), "")
                        .statusCode())
                .isEqualTo(status);
        assertThat(call("GET", path, "").statusCode()).isEqualTo(status);
    }

    private static String token(Identity holder, boolean readOnly) {
        return AccessToken.issue(holder, home.roster(), CLOCK.instant().plusSeconds(60), readOnly);
    }

    private static HttpResponse<String> call(String method, String path, String token) {
        URI url = URI.create(home.settings().service().urls().get(0) + path);
        String body = method.equals("GET") ? "" : "{\"reason\":\"\"}";
        return send(
                HttpRequest.newBuilder(url)
                        .header("Content-Type", "application/json")
                        .method(method, HttpRequest.BodyPublishers.ofString(body)),
                token);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request, String token) {
        if (!token.isEmpty()) {
            request.header("Authorization", "Bearer " + token);
        }
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    @Test
    void onlyAnAdministratorGetsASecretForEnrolment() {
        EnrolmentController api = service.getBean(EnrolmentController.class);
        Principal requester = new Principal("requester", false);
        EnrolmentApi.Named user = new EnrolmentApi.Named("sensors");
        assertThatThrownBy(() -> api.binding(user, requester)).hasMessageContaining("only an administrator");
        assertThatThrownBy(() -> api.key(user, requester)).hasMessageContaining("only an administrator");
        assertThatThrownBy(() -> api.password(user, requester)).hasMessageContaining("only an administrator");
    }
}
