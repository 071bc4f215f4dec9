package io.coseal.signer.port;

import java.time.Duration;

/**
 * What peers can make a port hold, and for how long.
 *
 * @param requestTime for a whole request, from the connection's start or the last response
 * @param responseTime for a response, beside the time that its bytes earn
 * @param slowestBytesPerSecond at which a response earns time
 * @param downloadBytes of all different responses that are being sent
 */
public record PortLimits(
        int connections,
        Duration requestTime,
        Duration responseTime,
        int slowestBytesPerSecond,
        long downloadBytes,
        int bodyBytes) {
    public static PortLimits usual(int bodyBytes) {
        return new PortLimits(2048, Duration.ofSeconds(10), Duration.ofSeconds(30), 8 << 10, 128 << 20, bodyBytes);
    }
}
