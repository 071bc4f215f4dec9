package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.Opening;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Neither a requester nor ordinary load makes a run look like a cheater's guess, which would slow its nodes down. */
class QuietEndsTest {
    private static final List<Integer> THREE = List.of(1, 2, 3);
    private static final byte[] MESSAGE = {1};

    @TempDir
    Path folder;

    private Lab lab;
    private KeyRecord key;

    @BeforeEach
    void createKey() {
        lab = new Lab(folder);
        key = Lab.recordOf(lab.create("key", Lab.SPEC, THREE, Optional.empty()).key());
    }

    @AfterEach
    void stop() {
        lab.close();
    }

    @Test
    void aRequestThatExpiresWhileItIsBeingSignedIsFinished() {
        Bytes group = lab.openGroup(key, THREE, Lab.Fault.NONE);
        Instant expires = Instant.now().plusSeconds(3);
        lab.network().setBackground((from, index, message) -> {
            if (message.topic() == Opening.VERDICT) {
                Lab.await(() -> Instant.now().isAfter(expires));
            }
            return List.of(message);
        });

        assertThat(lab.ask(THREE, order(group, expires), Reply.Result.class, Lab.Fault.NONE))
                .hasSize(3);
    }

    @Test
    void aGroupThatIsClosedWhileItPreparesFinishesThatFirst() {
        CountDownLatch opened = new CountDownLatch(1);
        AtomicBoolean closed = new AtomicBoolean();
        lab.network().setBackground((from, index, message) -> {
            if (message.topic() == Opening.COIN
                    && Thread.currentThread().getName().equals("preprocessing")) {
                opened.countDown();
                Lab.await(closed::get);
            }
            return List.of(message);
        });
        Bytes group = lab.openGroup(key, THREE, Lab.Fault.NONE);
        Lab.await(() -> opened.getCount() == 0);

        THREE.forEach(node -> lab.call(node, new Call.CloseGroup(group)));
        closed.set(true);

        assertThatThrownBy(() -> lab.call(1, order(group, Instant.now().plusSeconds(60))))
                .hasMessage("the group has ended");
        assertNoNodeIsSlowedDown();
    }

    @Test
    void aGroupThatMakesWayForOthersIsNoGuess() {
        List<Bytes> groups = Stream.generate(() -> lab.openGroup(key, THREE, Lab.Fault.NONE))
                .limit(27)
                .toList();

        groups.forEach(group -> THREE.forEach(node -> lab.call(node, new Call.CloseGroup(group))));

        assertNoNodeIsSlowedDown();
    }

    private void assertNoNodeIsSlowedDown() {
        Lab.await(lab.network()::hasEveryRunBeenLeft);
        assertThat(THREE).allSatisfy(node -> assertThat(lab.contentsOf(node)).doesNotContain("ended early"));
    }

    private static CallEnvelope order(Bytes group, Instant expires) {
        Signed request = Lab.CLUSTER
                .requester()
                .sign(new Statement.SignRequest(
                        Lab.CLUSTER.roster().cluster(), "key", Bytes.digestOf(MESSAGE), SignOptions.USUAL, expires));
        return new CallEnvelope(new Call.Sign(group, request, Optional.empty()), MESSAGE);
    }
}
