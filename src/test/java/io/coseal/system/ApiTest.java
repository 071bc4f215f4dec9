package io.coseal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(SharedCluster.class)
class ApiTest {
    @Test
    void everyDescribedRouteUnderApiNeedsAToken(Operator operator) {
        JsonObject paths = JsonParser.parseString(
                        new String(operator.fetch("/v3/api-docs").body(), UTF_8))
                .getAsJsonObject()
                .getAsJsonObject("paths");
        assertThat(paths.keySet()).contains("/api/v1/cas/{ca}/certificates", "/api/v1/proposals", "/ocsp/{ca}");
        paths.keySet().stream()
                .filter(path -> path.startsWith("/api"))
                .forEach(path -> paths.getAsJsonObject(path).keySet().forEach(method -> {
                    HttpResponse<byte[]> response = operator.fetch(
                            HttpRequest.newBuilder(URI.create(operator.url(path.replaceAll("\\{\\w+}", "1"))))
                                    .method(method.toUpperCase(Locale.ROOT), HttpRequest.BodyPublishers.noBody()));
                    assertThat(response.statusCode()).as(path).isEqualTo(401);
                    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
                }));
    }

    @Test
    void aTokenIsRefusedInTheClearAndAStrangersEverywhere(Operator operator) {
        HttpRequest.Builder plain = HttpRequest.newBuilder(URI.create(operator.url("/api/v1/keys")))
                .header("Authorization", "Bearer " + operator.run("token").ok().strip());
        assertThat(operator.fetch(plain).statusCode()).isEqualTo(403);
        SignerClient stranger = new SignerClient(
                operator.home().settings().service(),
                operator.home().roster(),
                () -> Identity.generate("admin-1"),
                Duration.ofMinutes(1),
                Clock.systemUTC());
        assertThat(catchThrowableOfType(CosealException.class, stranger::keys).problem())
                .isEqualTo(Problem.UNAUTHENTICATED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    /cas/x/certificates | {"request":     | 1       | 400 | not valid JSON
    /cas/x/certificates | {"requst":""}   | 1       | 400 | is not one of
    /cas/x/certificates | {"request":""}  | 1       | 404 | there is no CA x
    /cas/x/certificates | [               | 1100000 | 413 | limit of 1 MiB
    /proposals          | [               | 9999    | 400 | nested
    /nowhere            | {}              | 1       | 404 | /v3/api-docs
    """)
    void curlGetsProblemDetailsForABadRequest(
            String path, String text, int times, int status, String detail, Operator operator) {
        String answer = Tool.named("curl")
                .run(
                        "-sS --noproxy * --cacert",
                        operator.home().service().tlsCertificate(),
                        "-H",
                        "Authorization: Bearer " + operator.run("token").ok().strip(),
                        "-H",
                        "Content-Type: application/json",
                        "--data-binary",
                        "@" + operator.file(text.repeat(times).getBytes(UTF_8)),
                        operator.home().settings().service().urls().get(0) + Api.ROOT + path)
                .ok();
        Api.ProblemDetails problem = Json.read(answer, Api.ProblemDetails.class);
        assertThat(problem.status()).isEqualTo(status);
        assertThat(problem.detail()).contains(detail);
    }
}
