package io.coseal.signer.port;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.cluster.LocalSetup;
import io.coseal.wire.Pause;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.http.ResponseEntity;

/** A port with small limits. It answers /long/N with long body number N, and anything else with what it was sent. */
@Timeout(60)
class HttpPortTest {
    private static final int LONG = 8 << 20;
    private static final Duration NEVER = Duration.ofHours(1);
    private static final Duration SOON = Duration.ofMillis(500);
    private static final String WHOLE = "GET /a HTTP/1.1\r\n\r\n";

    private final InetSocketAddress address = new InetSocketAddress(
            InetAddress.getLoopbackAddress(), LocalSetup.freePorts(1).get(0));
    private final List<AutoCloseable> opened = new ArrayList<>();
    private final MeterRegistry metrics = new SimpleMeterRegistry();

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /",
                "GET / HTTP/1.1\r\nA: ",
                "POST / HTTP/1.1\r\nContent-Length: 9999\r\n\r\n",
                "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1fff\r\n"
            })
    void aPeerThatKeepsSendingSlowlyIsDroppedAtItsDeadline(String start) throws IOException {
        open(new PortLimits(10, SOON, NEVER, 1, LONG, 10_000));
        Socket slow = send(start);

        assertThatThrownBy(() -> {
                    while (true) {
                        slow.getOutputStream().write('a');
                        Pause.of(Duration.ofMillis(50));
                    }
                })
                .isInstanceOf(SocketException.class);
        assertThat(dropped("deadline")).isEqualTo(1);
    }

    @Test
    void onAFullPortTheOldestSlowSenderMakesWayAndADownloadStays() throws IOException {
        open(new PortLimits(4, NEVER, NEVER, 1, LONG, 100));
        Socket download = begunDownload(0);
        List<Socket> slow = List.of(send("G"), send("G"), send("G"));

        assertThat(exchange(WHOLE)).startsWith("HTTP/1.1 200");
        assertThat(bytesLeftIn(slow.get(0))).isZero();
        assertThat(bytesLeftIn(download)).isGreaterThan(LONG);
        assertThat(dropped("connections")).isEqualTo(1);
    }

    @Test
    void aPortFullOfDownloadsStillTakesANewcomer() throws IOException {
        open(new PortLimits(2, NEVER, NEVER, 1, LONG, 100));
        Socket oldest = begunDownload(0);
        begunDownload(0);

        assertThat(exchange(WHOLE)).startsWith("HTTP/1.1 200");
        assertThat(bytesLeftIn(oldest)).isLessThan(LONG);
    }

    @Test
    void aPeerThatDoesNotReadIsDroppedAndOneThatReadsSteadilyIsNot() throws IOException {
        open(new PortLimits(10, NEVER, Duration.ofSeconds(1), 100_000, LONG, 100));
        Socket stalled = begunDownload(0);
        Socket steady = begunDownload(0);
        long read = 0;
        while (dropped("deadline") == 0) {
            read += steady.getInputStream().readNBytes(64 << 10).length;
            Pause.of(Duration.ofMillis(40));
        }

        assertThat(read + bytesLeftIn(steady)).isGreaterThan(LONG);
        assertThat(bytesLeftIn(stalled)).isLessThan(LONG);
    }

    @Test
    void downloadsShareOneBodyAndThoseOfTheOldestEndWhenThereAreTooManyBodies() throws IOException {
        open(new PortLimits(10, NEVER, NEVER, 1, 2L * LONG, 100));
        Socket oldest = begunDownload(0);
        List<Socket> later = List.of(begunDownload(1), begunDownload(1), begunDownload(1), begunDownload(2));

        assertThat(bytesLeftIn(oldest)).isLessThan(LONG);
        assertThat(later).allMatch(socket -> bytesLeftIn(socket) > LONG);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
   GET /a?b=c HTTP/1.1~~                                           | 200 | GET /a 0
   GET http://host:80/a HTTP/1.0~~                                 | 200 | GET /a 0
   POST /a HTTP/1.1~Content-Length: 3~~abc                         | 200 | POST /a 3
   POST /a HTTP/1.1~Transfer-Encoding: chunked~~2~ab~1~c~0~~       | 200 | POST /a 3
   POST /a HTTP/1.1~Expect: 100-continue~Content-Length: 3~~abc    | 100 | POST /a 3
   POST /a HTTP/1.1~Content-Length: 11~~                           | 200 | POST /a too large
   POST /a HTTP/1.1~Transfer-Encoding: chunked~~6~abcdef~5~ghijk~  | 200 | POST /a too large
   GET /a HTTP/1.1~~GET /b HTTP/1.1~~                              | 200 | GET /a 0
   HEAD /long/0 HTTP/1.1~~                                         | 200 | Content-Length: 8388608
   POST /a HTTP/1.1~Content-Length: x~~                            | 400 | malformed
   nonsense~~                                                      | 400 | malformed
   """)
    void aRequestIsAnsweredHoweverItIsFramed(String request, int status, String end) throws IOException {
        open(new PortLimits(10, NEVER, NEVER, 1, LONG, 10));

        assertThat(exchange(request.replace("~", "\r\n")))
                .startsWith("HTTP/1.1 " + status)
                .contains(end)
                .hasSizeLessThan(1000);
    }

    @Test
    void aHeadIsLimitedInItsLineItsBytesAndItsFields() throws IOException {
        open(PortLimits.usual(10));

        assertThat(exchange("GET /" + "a".repeat(9000) + " HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 414");
        assertThat(exchange("GET / HTTP/1.1\r\nA: " + "a".repeat(9000) + "\r\n\r\n"))
                .startsWith("HTTP/1.1 431");
        assertThat(exchange("GET / HTTP/1.1\r\n" + "A: a\r\n".repeat(101) + "\r\n"))
                .startsWith("HTTP/1.1 431");
        assertThat(exchange("GET / HTTP/1.1\r\n" + "A: a\r\n".repeat(100) + "\r\n"))
                .startsWith("HTTP/1.1 200");
    }

    @Test
    void aPortThatIsTakenIsNamed() {
        open(PortLimits.usual(10));
        assertThatThrownBy(() -> open(PortLimits.usual(10))).hasMessageContaining("the test port " + address.getPort());
    }

    private void open(PortLimits limits) {
        opened.add(new HttpPort("test", address, new Echo(), limits, metrics, Clock.systemUTC()));
    }

    private Socket send(String text) throws IOException {
        Socket socket = new Socket();
        opened.add(socket);
        socket.setReceiveBufferSize(64 << 10);
        socket.setSoTimeout(30_000);
        socket.connect(address);
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return socket;
    }

    private String exchange(String request) throws IOException {
        Socket socket = send(request);
        socket.shutdownOutput();
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    private Socket begunDownload(int number) throws IOException {
        Socket socket = send("GET /long/" + number + " HTTP/1.1\r\nConnection: close\r\n\r\n");
        assertThat(socket.getInputStream().read()).isEqualTo('H');
        return socket;
    }

    private static long bytesLeftIn(Socket socket) {
        try {
            return socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (SocketException reset) {
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private double dropped(String reason) {
        return metrics.get("coseal.port.dropped.connections")
                .tag("reason", reason)
                .counter()
                .count();
    }

    private static final class Echo implements PortRoutes {
        private final Map<String, byte[]> bodies = new HashMap<>();

        @Override
        public CompletableFuture<ResponseEntity<byte[]>> answer(PortRequest request) {
            String sent = request.method() + " " + request.path() + " "
                    + request.body().map(body -> "" + body.length()).orElse("too large");
            return CompletableFuture.completedFuture(ResponseEntity.ok(
                    request.path().startsWith("/long/")
                            ? bodies.computeIfAbsent(request.path(), any -> new byte[LONG])
                            : sent.getBytes(UTF_8)));
        }

        @Override
        public ResponseEntity<byte[]> refusal(int status, String detail) {
            return ResponseEntity.status(status).body(detail.getBytes(UTF_8));
        }
    }
}
