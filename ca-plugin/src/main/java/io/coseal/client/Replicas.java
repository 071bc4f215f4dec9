package io.coseal.client;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.CosealException;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.json.Json;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;

/** Tries a service's replicas in turn, starting with the one that answered last. Thread-safe. */
final class Replicas {
    @FunctionalInterface
    interface Question<T> {
        T askOf(String url, Duration patience) throws ExecutionException, TimeoutException;
    }

    private final List<String> urls;
    private final AtomicInteger preferred = new AtomicInteger();

    Replicas(List<String> urls) {
        this.urls = urls;
    }

    <T> T ask(Duration within, Question<T> question) {
        Deadline end = Deadline.after(within);
        int first = preferred.get();
        Map<String, String> failures = new LinkedHashMap<>();
        Exception last = new TimeoutException();
        // Each replica gets two turns, since a connection that sat idle may fail once.
        for (int turn = 0; turn < 2 * urls.size() && !end.hasPassed(); turn++) {
            int index = (first + turn) % urls.size();
            preferred.set(index);
            try {
                // A replica that hangs must leave time for the next one.
                return question.askOf(urls.get(index), end.remaining().dividedBy(turn + 1 < urls.size() ? 2 : 1));
            } catch (ExecutionException | TimeoutException e) {
                failures.put(urls.get(index), explain(e));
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

    static HttpResponse<byte[]> send(
            HttpClient http, HttpRequest request, HttpResponse.BodyHandler<byte[]> body, Duration patience)
            throws ExecutionException, TimeoutException {
        CompletableFuture<HttpResponse<byte[]>> response = http.sendAsync(request, body);
        try {
            return response.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Problem.UNAVAILABLE.because("interrupted while waiting for the signer service", e);
        } finally {
            response.cancel(true);
        }
    }

    static <T> T read(String url, HttpResponse<byte[]> response, Class<T> answer) {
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
        if (PinnedCertificate.isMismatch(failure)) {
            return "shows a TLS certificate other than the one in \"certificate\".";
        }
        String what = failure instanceof TimeoutException
                ? "did not answer in time"
                : failure.getCause() instanceof SSLException ? "failed in TLS" : "does not answer";
        return what + ": check \"urls\", and that the service runs ('coseal cluster up').";
    }
}
