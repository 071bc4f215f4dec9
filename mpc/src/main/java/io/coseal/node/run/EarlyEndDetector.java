package io.coseal.node.run;

import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Message;
import io.coseal.mpc.link.Opening;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.link.Topic;
import io.coseal.wire.CosealException;
import io.coseal.wire.Text;
import io.coseal.wire.statement.TransferProgress;
import java.time.Duration;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run that reports to {@link EarlyEndThrottle} if it is closed in the middle of a step. Who closes it makes no
 * difference, since the service may be in league with a cheater.
 */
public final class EarlyEndDetector implements Run {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyEndDetector.class);

    private final Run run;
    private final RunSubject subject;
    private final EarlyEndThrottle earlyEnds;
    private final Runnable onStarted;
    private final BitSet unfinished = new BitSet(LANES);
    private final BitSet guessable = new BitSet(LANES);
    private Optional<String> cause = Optional.empty();
    private Runnable onClosed = () -> {};
    private long transferBytes;
    private boolean started;
    private boolean opened;
    private boolean closed;

    /** @param onStarted runs once, when the first step is over or the run has ended */
    EarlyEndDetector(Run run, RunSubject subject, EarlyEndThrottle earlyEnds, Runnable onStarted) {
        this.run = run;
        this.subject = subject;
        this.earlyEnds = earlyEnds;
        this.onStarted = onStarted;
    }

    public RunSubject subject() {
        return subject;
    }

    @Override
    public Links lane(int number) {
        return new Lane(run.lane(number), number);
    }

    @Override
    public synchronized void completed(int lane) {
        unfinished.clear(lane);
        guessable.clear(lane);
        noteStarted();
    }

    /** Present while a step is under way in a run that makes its own preprocessing. */
    synchronized Optional<TransferProgress> progress() {
        return Optional.of(new TransferProgress(subject.key(), transferBytes))
                .filter(any -> transferBytes > 0 && !closed && !unfinished.isEmpty());
    }

    /** At once, if it is closed already. */
    synchronized void whenClosed(Runnable action) {
        onClosed = action;
        if (closed) {
            action.run();
        }
    }

    synchronized boolean isClosed() {
        return closed;
    }

    /** The first failure is the one that the log names. */
    synchronized void failed(RuntimeException failure) {
        cause = cause.or(() -> Optional.of(Text.brief(String.valueOf(failure.getMessage()))));
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        noteStarted();
        onClosed.run();
        try (run) {
            if (!unfinished.isEmpty()) {
                earlyEnds.endedEarly(subject, opened, !guessable.isEmpty(), cause.orElse("it was closed"));
            } else if (opened) {
                earlyEnds.endedWell(subject);
            }
        } catch (CosealException e) {
            // The caller has secrets to wipe. The run is still on disk as under way, so it will count.
            LOG.error("Could not record the end of a run: {}", e.getMessage());
        }
    }

    private void noteStarted() {
        if (!started) {
            started = true;
            onStarted.run();
        }
    }

    private synchronized void sending(int lane, Message message) {
        Topic topic = message.topic();
        if (closed) {
            throw new PeerLostException("the run has ended");
        }
        unfinished.set(lane);
        if (topic == Step.CORRECTIONS || topic == Step.CROSS_TERMS) {
            transferBytes += message.body().length;
        }
        if (topic instanceof Opening || topic == Step.COIN_REVEAL || topic == Step.MAC_REVEAL) {
            guessable.set(lane);
            if (!opened) {
                opened = true;
                earlyEnds.opening(subject);
            }
        }
    }

    private final class Lane implements Links {
        private final Links links;
        private final int number;

        Lane(Links links, int number) {
            this.links = links;
            this.number = number;
        }

        @Override
        public int self() {
            return links.self();
        }

        @Override
        public void send(int to, Message message) {
            sending(number, message);
            links.send(to, message);
        }

        @Override
        public Message receive(int from) {
            return links.receive(from);
        }

        @Override
        public Message receive(int from, Duration patience) {
            return links.receive(from, patience);
        }

        @Override
        public void awaitAny() {
            links.awaitAny();
        }

        @Override
        public CompletableFuture<byte[]> askProvider(byte[] request) {
            return links.askProvider(request);
        }
    }
}
