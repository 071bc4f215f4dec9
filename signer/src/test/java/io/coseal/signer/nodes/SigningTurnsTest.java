package io.coseal.signer.nodes;

import static io.coseal.signer.nodes.SigningTurns.Priority.OTHER;
import static io.coseal.signer.nodes.SigningTurns.Priority.STATUS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.coseal.node.Lab;
import io.coseal.wire.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SigningTurnsTest {
    private static final Deadline NEVER = Deadline.after(Duration.ofDays(1));

    private final SigningTurns turns = new SigningTurns();
    private final BlockingQueue<String> served = new LinkedBlockingQueue<>();

    @Test
    void statusWorkHasRoomInAFullQueueAndGoesFirst() throws InterruptedException {
        assertThat(turns.take(OTHER, NEVER)).isTrue();
        IntStream.range(0, 32).forEach(i -> queue(OTHER, "certificate " + i));
        assertThat(turns.take(OTHER, NEVER)).isFalse();
        queue(STATUS, "CRL");

        turns.release();
        assertThat(List.of(served.take(), served.take(), served.take()))
                .containsExactly("CRL", "certificate 0", "certificate 1");
    }

    @Test
    void oneThatGivesUpLeavesItsPlace() throws InterruptedException {
        assertThat(turns.take(OTHER, NEVER)).isTrue();
        queue(OTHER, "certificate");
        assertThat(turns.take(STATUS, Deadline.after(Duration.ofMillis(10)))).isFalse();

        turns.release();
        assertThat(served.take()).isEqualTo("certificate");
    }

    private void queue(SigningTurns.Priority priority, String name) {
        Thread waiter = new Thread(() -> {
            assertThat(assertDoesNotThrow(() -> turns.take(priority, NEVER))).isTrue();
            served.add(name);
            turns.release();
        });
        waiter.start();
        Lab.await(() -> waiter.getState() == Thread.State.TIMED_WAITING);
    }
}
