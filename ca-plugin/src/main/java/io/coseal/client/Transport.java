package io.coseal.client;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.AccessToken;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.ServiceAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/** JSON over pinned TLS, to whichever replica answers. Every route is safe to repeat. Thread-safe. */
public final class Transport {
    private static final Duration CONNECT_TIME = Duration.ofSeconds(6);
    private static final Duration TOKEN_LIFETIME = Duration.ofMinutes(10);

    private record Token(String text, Instant renewAt, int generation) {}

    private final List<String> urls;
    private final Roster roster;
    private final Supplier<Identity> identity;
    private final Duration deadline;
    private final HttpClient http;
    private final Clock clock;
    private final AtomicInteger preferred = new AtomicInteger();
    private Token token = new Token("", Instant.MIN, 0);

    /** @param deadline for one call, over all replicas */
    public Transport(
            ServiceAddress address, Roster roster, Supplier<Identity> identity, Duration deadline, Clock clock) {
        this.clock = clock;
        this.urls = address.urls();
        this.roster = roster;
        this.identity = identity;
        this.deadline = deadline;
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(PinnedCertificate.context(address.certificate()))
                .connectTimeout(CONNECT_TIME)
                .build();
    }

    public <T> T get(String path, Class<T> answer) {
        return call(path, HttpRequest.newBuilder(), answer, deadline);
    }

    /** With a deadline of its own. */
    public <T> T post(String path, Record body, Class<T> answer, Duration within) {
        return call(path, posting(body), answer, within);
    }

    /** @param headers names and values in turn */
    public <T> T post(String path, Record body, Class<T> answer, String... headers) {
        HttpRequest.Builder request = posting(body);
        return call(path, headers.length == 0 ? request : request.headers(headers), answer, deadline);
    }

    private static HttpRequest.Builder posting(Record body) {
        return HttpRequest.newBuilder()
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body)));
    }

    private <T> T call(String path, HttpRequest.Builder request, Class<T> answer, Duration within) {
        long end = System.nanoTime() + within.toNanos();
        int first = preferred.get();
        Map<String, String> failures = new LinkedHashMap<>();
        Exception last = new TimeoutException();
        // Each replica gets two turns, since a connection that sat idle may fail once.
        for (int turn = 0; turn < 2 * urls.size() && end - System.nanoTime() > 0; turn++) {
            int index = (first + turn) % urls.size();
            String url = urls.get(index);
            // A replica that hangs must leave time for the next one.
            long patience = (end - System.nanoTime()) / (turn + 1 < urls.size() ? 2 : 1);
            try {
                request.setHeader("Authorization", "Bearer " + token()).uri(URI.create(url + Api.ROOT + path));
                HttpResponse<byte[]> response = send(request.build(), patience);
                preferred.set(index);
                if (response.headers()
                        .firstValue(Api.GENERATION)
                        .filter(text -> text.matches("\\d{1,9}") && Integer.parseInt(text) > roster.generation())
                        .isPresent()) {
                    HttpRequest get =
                            HttpRequest.newBuilder(URI.create(url + "/roster")).build();
                    roster.follow(read(url, send(get, patience), Roster.History.class));
                    // Our own identity may be among what has changed.
                    if (response.statusCode() == Problem.UNAUTHENTICATED.status()) {
                        request.setHeader("Authorization", "Bearer " + token());
                        response = send(request.build(), patience);
                    }
                }
                return read(url, response, answer);
            } catch (ExecutionException | TimeoutException e) {
                failures.put(url, explain(e));
                last = e;
            }
        }
        throw Problem.UNAVAILABLE.because(
                "cannot reach the signer service. "
                        + failures.entrySet().stream()
                                .map(failure -> failure.getKey() + " " + failure.getValue())
                                .collect(joining(" ")),
                last);
    }

    private HttpResponse<byte[]> send(HttpRequest request, long nanos) throws ExecutionException, TimeoutException {
        CompletableFuture<HttpResponse<byte[]>> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            return response.get(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problem.UNAVAILABLE.because("interrupted while waiting for the signer service", e);
        } finally {
            response.cancel(true);
        }
    }

    private static <T> T read(String url, HttpResponse<byte[]> response, Class<T> answer) {
        Api.ProblemDetails problem;
        try {
            if (response.statusCode() / 100 == 2) {
                return Json.readIgnoringUnknown(response.body(), answer);
            }
            problem = Json.readIgnoringUnknown(response.body(), Api.ProblemDetails.class);
        } catch (CosealException e) {
            throw Problem.UNAVAILABLE.because(
                    url + " answered with status " + response.statusCode()
                            + ", but not as a signer service does. Check \"urls\".",
                    e);
        }
        throw Problem.ofStatus(response.statusCode()).because(Text.printable(problem.detail()));
    }

    private static String explain(Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PinnedCertificate.MismatchException) {
                return "shows a TLS certificate other than the one in \"certificate\".";
            }
        }
        String what = failure instanceof TimeoutException
                ? "did not answer in time"
                : failure.getCause() instanceof SSLException ? "failed in TLS" : "does not answer";
        return what + ": check \"urls\", and that the service runs ('coseal cluster up').";
    }

    private synchronized String token() {
        int generation = roster.generation();
        if (clock.instant().isAfter(token.renewAt) || token.generation != generation) {
            token = new Token(
                    AccessToken.issue(identity.get(), roster, clock.instant().plus(TOKEN_LIFETIME), false),
                    clock.instant().plus(TOKEN_LIFETIME.dividedBy(2)),
                    generation);
        }
        return token.text;
    }
}
