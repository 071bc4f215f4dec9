package io.coseal.signer.port;

import java.util.concurrent.CompletableFuture;
import org.springframework.http.ResponseEntity;

/** What a port answers. It is called on the I/O thread, so it must not block. */
public interface PortRoutes {
    /** The result is cancelled if the peer has gone. A body may be shared, as the port never changes or copies it. */
    CompletableFuture<ResponseEntity<byte[]>> answer(PortRequest request);

    /** For what is no proper request. */
    ResponseEntity<byte[]> refusal(int status, String detail);
}
