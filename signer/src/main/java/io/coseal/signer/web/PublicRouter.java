package io.coseal.signer.web;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.coseal.signer.port.PortRequest;
import io.coseal.signer.port.PortRoutes;
import io.coseal.wire.json.Json;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.http.ETag;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;

/** Finds the route of a request on a plain port, and runs it on that route's threads. */
record PublicRouter(List<Route> routes) implements PortRoutes {
    /**
     * @param methods of which GET brings HEAD with it
     * @param whenBusy in place of the action, if its threads have too much to do
     */
    record Route(
            Pattern path,
            List<String> methods,
            Executor threads,
            BiFunction<MatchResult, PortRequest, ResponseEntity<?>> action,
            ResponseEntity<?> whenBusy) {
        static Route get(String path, Executor threads, Function<MatchResult, ResponseEntity<?>> action) {
            return new Route(
                    Pattern.compile(path),
                    List.of("GET", "HEAD"),
                    threads,
                    (match, request) -> action.apply(match),
                    ErrorHandler.problem(503, "the service is busy. Try again later."));
        }
    }

    @Override
    public CompletableFuture<ResponseEntity<byte[]>> answer(PortRequest request) {
        for (Route route : routes) {
            Matcher match = route.path.matcher(request.path());
            if (match.matches()) {
                return route.methods.contains(request.method())
                        ? run(route, match, request)
                        : completedFuture(notAllowed(route, request.method()));
            }
        }
        return completedFuture(notServed(request));
    }

    @Override
    public ResponseEntity<byte[]> refusal(int status, String detail) {
        return encoded(ErrorHandler.problem(status, detail));
    }

    private static CompletableFuture<ResponseEntity<byte[]>> run(Route route, MatchResult match, PortRequest request) {
        try {
            return CompletableFuture.supplyAsync(
                    () -> {
                        try {
                            return unlessKnown(encoded(route.action.apply(match, request)), request);
                        } catch (RuntimeException e) {
                            return encoded(ErrorHandler.problemOf(e));
                        }
                    },
                    route.threads);
        } catch (RejectedExecutionException e) {
            return completedFuture(encoded(route.whenBusy));
        }
    }

    private static ResponseEntity<byte[]> notAllowed(Route route, String method) {
        String allowed = String.join(", ", route.methods);
        HttpHeaders headers = new HttpHeaders();
        headers.set(HttpHeaders.ALLOW, allowed);
        return method.equals("OPTIONS")
                ? ResponseEntity.ok().headers(headers).build()
                : encoded(ErrorHandler.problem(405, "this route takes only " + allowed, headers));
    }

    private ResponseEntity<byte[]> notServed(PortRequest request) {
        if (request.path().startsWith("/api/")) {
            return refusal(
                    request.headers().containsHeader(HttpHeaders.AUTHORIZATION) ? 403 : 401,
                    "the API is served only on the TLS port");
        }
        return request.path().equals("/roster")
                ? refusal(403, "the roster is served only on the TLS port")
                : refusal(404, "there is no such route on this port. The routes are listed at /v3/api-docs.");
    }

    /** RFC 9110 §13.1.2. A date could not tell apart two answers from one second, so only the ETag counts. */
    private static ResponseEntity<byte[]> unlessKnown(ResponseEntity<byte[]> response, PortRequest request) {
        String current = response.getHeaders().getETag();
        boolean known = current != null
                && !request.method().equals("POST")
                && request.headers().getOrEmpty(HttpHeaders.IF_NONE_MATCH).stream()
                        .flatMap(field -> ETag.parse(field).stream())
                        .anyMatch(tag -> tag.isWildcard() || tag.compare(ETag.create(current), /* strong= */ false));
        return known ? ResponseEntity.status(304).headers(response.getHeaders()).build() : response;
    }

    private static ResponseEntity<byte[]> encoded(ResponseEntity<?> response) {
        Object body = response.getBody();
        return new ResponseEntity<>(
                body instanceof Record json ? Json.bytes(json) : (byte[]) body,
                response.getHeaders(),
                response.getStatusCode());
    }
}
