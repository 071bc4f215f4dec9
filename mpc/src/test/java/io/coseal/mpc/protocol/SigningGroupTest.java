package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.CheatingException;
import io.coseal.mpc.link.InMemoryRun;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.threshold.Dealer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** How a group ends. Its work here spends one batch on each signature, and computes nothing. */
class SigningGroupTest {
    private final List<InMemoryRun> runs = InMemoryRun.connect(Members.upTo(2), new Dealer()::serve, Duration.ZERO);
    private final List<RuntimeException> reported = new CopyOnWriteArrayList<>();

    @Test
    void theFirstFailureIsReportedAndEndsTheGroupHereAndAtItsPeers() {
        RuntimeException cheating = new CheatingException("a check failed");
        SigningGroup group = new SigningGroup(runs.get(0), work(Long.MAX_VALUE), reported::add);

        assertThatThrownBy(() -> group.sign(new byte[64], false, () -> {
                    throw cheating;
                }))
                .isSameAs(cheating);

        assertThat(reported).contains(cheating);
        assertThatThrownBy(() -> runs.get(1).lane(Run.SIGNING).receive(1, Duration.ZERO))
                .hasMessage("node 1 left the run");
        assertThatThrownBy(() -> group.sign(new byte[64], false, () -> {})).isSameAs(cheating);
    }

    @Test
    void withoutItsProviderAGroupSpendsWhatItHasAndThenSaysWhy() {
        SigningGroup group = new SigningGroup(runs.get(0), work(2), reported::add);
        group.sign(new byte[64], false, () -> {});
        group.sign(new byte[64], false, () -> {});

        assertThatThrownBy(() -> group.sign(new byte[64], false, () -> {}))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining("the provider is down");
    }

    /** @param supplied how many batches it can make */
    private static Work<Batch> work(long supplied) {
        return new Work<>() {
            @Override
            public Pace pace() {
                return new Pace(1, 1, 4, false);
            }

            @Override
            public Optional<List<Batch>> prepare(long firstSerial) {
                return firstSerial < supplied ? Optional.of(List.of(() -> {})) : Optional.empty();
            }

            @Override
            public byte[] sign(byte[] mu, boolean deterministic, Supplier<Batch> batches, Runnable beforeRelease) {
                batches.get();
                beforeRelease.run();
                return mu;
            }

            @Override
            public void endPreparing() {}

            @Override
            public void endSigning() {}
        };
    }
}
