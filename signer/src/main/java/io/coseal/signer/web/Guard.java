package io.coseal.signer.web;

import static java.util.Objects.requireNonNullElse;

import io.coseal.client.Api;
import io.coseal.signer.cluster.ServiceFolder;
import io.coseal.signer.service.Backend;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.roster.AccessToken;
import io.coseal.wire.roster.Roster;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Lets only callers in the roster reach a route, unless it is one of the {@link PublicController}. */
public final class Guard implements HandlerInterceptor, WebMvcConfigurer {
    static final String CALLER = "io.coseal.caller";

    private static final String HOLDS_PLACE = "io.coseal.large";
    private static final String SCHEME = "Bearer ";

    private record Claim(String token, boolean toChange, int generation, long second) {}

    /** A token is verified once a second, so that turning away a flood costs little. */
    private final Map<Claim, PublicIdentity> verified = new ConcurrentHashMap<>();

    private final Roster roster;
    private final int tlsPort;

    /** Each large body takes some 100 MB while it is parsed. */
    private final Semaphore largeBodies = new Semaphore(2);

    Guard(Backend backend, ServiceFolder.Settings settings) {
        tlsPort = settings.apiPort();
        roster = backend.roster();
    }

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this).excludePathPatterns("/v3/api-docs", "/error");
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setIntHeader(Api.GENERATION, roster.generation());
        boolean open = handler instanceof HandlerMethod route
                ? route.getBeanType() == PublicController.class
                : !request.getRequestURI().startsWith("/api");
        if (open) {
            return true;
        }
        String header = requireNonNullElse(request.getHeader(HttpHeaders.AUTHORIZATION), "");
        if (!header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            throw Problem.UNAUTHENTICATED.because(
                    "send the header 'Authorization: Bearer' with a token from 'coseal token'");
        }
        PublicIdentity caller = callerOf(new Claim(
                header.substring(SCHEME.length()).strip(),
                !request.getMethod().equals("GET"),
                roster.generation(),
                Instant.now().getEpochSecond()));
        request.setAttribute(CALLER, caller);
        if (!roster.callers().contains(caller)
                && !(handler instanceof HandlerMethod route && route.getBeanType() == SittingController.class)) {
            throw Problem.REFUSED.because("a custodian only answers sittings. See 'coseal custodian --help'.");
        }
        // By the connector: isSecure() follows X-Forwarded-Proto wherever Spring believes that it is behind a proxy.
        if (request.getLocalPort() != tlsPort) {
            throw Problem.REFUSED.because("the API is served only on the TLS port");
        }
        if (request.getContentLengthLong() > JsonConverter.LARGEST_BODY
                || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null) {
            if (!largeBodies.tryAcquire()) {
                throw Problem.BUSY.because("too many large requests at once. Try again later.");
            }
            request.setAttribute(HOLDS_PLACE, true);
        }
        return true;
    }

    private PublicIdentity callerOf(Claim claim) {
        verified.keySet().removeIf(earlier -> earlier.second < claim.second);
        return verified.computeIfAbsent(claim, fresh -> AccessToken.verify(fresh.token, roster, fresh.toChange));
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        if (request.getAttribute(HOLDS_PLACE) != null) {
            request.removeAttribute(HOLDS_PLACE);
            largeBodies.release();
        }
    }
}
