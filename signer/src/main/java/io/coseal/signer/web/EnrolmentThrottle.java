package io.coseal.signer.web;

import io.coseal.signer.ca.SharedPlaces;
import io.coseal.wire.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.HandlerInterceptor;

/** Bounds what ACME and EST take, as anyone can reach them. The other threads stay free for the API, and so for revoking. */
final class EnrolmentThrottle implements HandlerInterceptor {
    static final int PLACES = 64;

    private static final int LARGEST_BODY = 64 << 10;

    private static final String PLACE = EnrolmentThrottle.class.getName();

    private final SharedPlaces places = new SharedPlaces(PLACES);

    /** Whom limits count against: an IPv4 address, or an IPv6 /64, all of which one machine may have. */
    static String clientOf(HttpServletRequest request) {
        // The servlet container writes all eight groups.
        return request.getRemoteAddr().replaceFirst("^((?:[^:]+:){4}).*", "$1");
    }

    static byte[] bodyOf(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(LARGEST_BODY + 1);
        if (body.length > LARGEST_BODY) {
            throw Problem.TOO_LARGE.because("the body is over the limit of 64 KiB");
        }
        return body;
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        request.setAttribute(PLACE, places.take(clientOf(request), Duration.ZERO));
        return true;
    }

    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        ((SharedPlaces.Place) request.getAttribute(PLACE)).close();
    }
}
