package io.coseal.signer.port;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.coseal.wire.Bytes;
import io.coseal.wire.Deadline;
import io.coseal.wire.Text;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.stream.ChunkedStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;

/** One peer's requests, one at a time. It always has a deadline. */
@SuppressWarnings("FutureReturnValueIgnored") // A channel's failures come back to this handler.
final class HttpConnection extends SimpleChannelInboundHandler<HttpObject> {
    private static final int CHUNK_BYTES = 16 << 10;
    private static final byte[] NOTHING = {};

    /** The query, and the scheme and host that a request through a proxy may have. */
    private static final Pattern NOT_PATH = Pattern.compile("(?is)^https?://[^/?]*|\\?.*");

    /** Closing on unread bytes resets the connection, and the peer may then lose the response. */
    private static final Duration LINGER = Duration.ofSeconds(2);

    private final SocketChannel channel;
    private final PortRoutes routes;
    private final PortLimits limits;
    private final OpenConnections all;
    private final Clock clock;

    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private @Nullable HttpRequest head;
    private Future<?> work = CompletableFuture.completedFuture(true);
    private byte[] download = NOTHING;
    private Deadline deadline;
    private boolean answering;
    private boolean lastRequest;

    HttpConnection(SocketChannel channel, PortRoutes routes, PortLimits limits, OpenConnections all, Clock clock) {
        this.channel = channel;
        this.routes = routes;
        this.limits = limits;
        this.all = all;
        this.clock = clock;
        deadline = Deadline.after(limits.requestTime());
    }

    boolean isOverdue() {
        return deadline.hasPassed();
    }

    /** The long body that is being sent, if there is one. */
    byte[] download() {
        return download;
    }

    void close() {
        channel.close();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        all.add(this);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        all.remove(this);
        work.cancel(false);
    }

    /** A peer may close its own half as soon as it has sent its request. */
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            lastRequest = true;
            if (!answering || channel.isOutputShutdown()) {
                close();
            }
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        close();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
        if (answering) {
            // RFC 9112 §9.3.2: a client that pipelines asks again for what a closed connection has left unanswered.
            lastRequest = true;
        } else if (part.decoderResult().isFailure()) {
            refuse(part.decoderResult().cause());
        } else if (part instanceof HttpRequest request) {
            begin(request);
        } else if (part instanceof HttpContent content) {
            take(content);
        }
    }

    private void begin(HttpRequest request) {
        head = request;
        body.reset();
        if (HttpUtil.getContentLength(request, 0L) > limits.bodyBytes()) {
            dispatch(Optional.empty());
        } else if (HttpUtil.is100ContinueExpected(request)) {
            channel.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
        }
    }

    private void take(HttpContent content) {
        if (body.size() + content.content().readableBytes() > limits.bodyBytes()) {
            dispatch(Optional.empty());
            return;
        }
        body.writeBytes(ByteBufUtil.getBytes(content.content()));
        if (content instanceof LastHttpContent) {
            dispatch(Optional.of(Bytes.of(body.toByteArray())));
        }
    }

    private void dispatch(Optional<Bytes> whole) {
        HttpRequest request = requireNonNull(head);
        startAnswering(whole.isEmpty() || !HttpUtil.isKeepAlive(request));
        HttpHeaders headers = new HttpHeaders();
        request.headers().forEach(field -> headers.add(field.getKey(), field.getValue()));
        CompletableFuture<ResponseEntity<byte[]>> answer = routes.answer(new PortRequest(
                request.method().name(), NOT_PATH.matcher(request.uri()).replaceAll(""), headers, whole));
        work = answer;
        answer.thenAcceptAsync(
                response -> send(response, request.method().name().equals("HEAD")), channel.eventLoop());
    }

    private void refuse(Throwable cause) {
        startAnswering(true);
        int status = cause instanceof TooLongHttpLineException
                ? 414
                : cause instanceof TooLongHttpHeaderException ? 431 : 400;
        send(
                routes.refusal(status, "the request is malformed: " + Text.brief(String.valueOf(cause.getMessage()))),
                false);
    }

    private void startAnswering(boolean last) {
        answering = true;
        lastRequest |= last;
        deadline = Deadline.after(limits.responseTime());
        all.noteAnswering(this);
    }

    private void send(ResponseEntity<byte[]> response, boolean onlyHead) {
        byte[] content = requireNonNullElse(response.getBody(), NOTHING);
        channel.write(headOf(response, content.length));
        if (onlyHead || content.length <= CHUNK_BYTES) {
            channel.writeAndFlush(new DefaultLastHttpContent(Unpooled.wrappedBuffer(onlyHead ? NOTHING : content)))
                    .addListener(done -> finish(done.isSuccess()));
            return;
        }
        download = content;
        all.limitDownloads();
        // Netty would copy the whole array for each peer if it got it at once.
        channel.writeAndFlush(
                new HttpChunkedInput(new ChunkedStream(new ByteArrayInputStream(content), CHUNK_BYTES)),
                channel.newProgressivePromise().addListener(new Progress()));
    }

    private HttpResponse headOf(ResponseEntity<byte[]> response, int length) {
        HttpResponse out = new DefaultHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(response.getStatusCode().value()));
        response.getHeaders().forEach(out.headers()::add);
        out.headers()
                .set(HttpHeaders.DATE, Date.from(clock.instant()))
                .set(HttpHeaders.CONNECTION, lastRequest ? "close" : "keep-alive")
                .set("X-Content-Type-Options", "nosniff");
        if (!out.status().equals(HttpResponseStatus.NOT_MODIFIED)) {
            out.headers().setInt(HttpHeaders.CONTENT_LENGTH, length);
        }
        return out;
    }

    private void finish(boolean sent) {
        download = NOTHING;
        work = CompletableFuture.completedFuture(true);
        all.noteWaiting(this);
        answering = lastRequest;
        deadline = Deadline.after(lastRequest ? LINGER : limits.requestTime());
        if (!sent || channel.isInputShutdown()) {
            close();
        } else if (lastRequest) {
            channel.shutdownOutput();
        }
    }

    /** Bytes that have left earn time, but no more than two response times ahead. */
    private final class Progress implements ChannelProgressiveFutureListener {
        private final Deadline unearned = deadline;

        @Override
        public void operationProgressed(ChannelProgressiveFuture future, long sent, long total) {
            Duration earned = unearned.plus(Duration.ofSeconds(sent).dividedBy(limits.slowestBytesPerSecond()))
                    .remaining();
            deadline = Deadline.after(
                    Collections.min(List.of(earned, limits.responseTime().multipliedBy(2))));
        }

        @Override
        public void operationComplete(ChannelProgressiveFuture future) {
            finish(future.isSuccess());
        }
    }
}
