package io.coseal.signer.port;

import io.coseal.wire.Bytes;
import java.util.Optional;
import org.springframework.http.HttpHeaders;

/**
 * A request that has arrived whole.
 *
 * @param path as it was sent, still escaped, and without the query
 * @param body empty if it is over the limit
 */
public record PortRequest(String method, String path, HttpHeaders headers, Optional<Bytes> body) {}
