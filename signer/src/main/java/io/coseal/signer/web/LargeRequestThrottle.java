package io.coseal.signer.web;

import io.coseal.wire.Problem;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.servlet.HandlerInterceptor;

/** Lets two large requests into the API at a time, as each takes some 100 MB while it is parsed. */
final class LargeRequestThrottle implements HandlerInterceptor {
    private final Semaphore places = new Semaphore(2);

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (isLarge(request) && !places.tryAcquire()) {
            throw Problem.BUSY.because("too many large requests at once. Try again later.");
        }
        return true;
    }

    /** Spring calls this only if {@link #preHandle} let the request in. */
    @Override
    public void afterCompletion(
            HttpServletRequest request, HttpServletResponse response, Object handler, @Nullable Exception failure) {
        if (isLarge(request)) {
            places.release();
        }
    }

    private static boolean isLarge(HttpServletRequest request) {
        return request.getContentLengthLong() > JsonConverter.LARGEST_BODY
                || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
    }
}
