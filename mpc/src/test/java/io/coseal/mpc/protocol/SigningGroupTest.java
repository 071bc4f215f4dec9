package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.bench.PartyThreads;
import io.coseal.mpc.link.NodeSet;
import io.coseal.wire.Pause;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SigningGroupTest {
    @Test
    void whenTheProviderGoesDownWhatWasPreparedStillSignsAndThenTheGroupEnds() {
        List<RuntimeException> failures = new CopyOnWriteArrayList<>();
        try (PartyThreads parties = new PartyThreads(NodeSet.of(1, 2));
                SigningGroup group = new SigningGroup(parties.runs().get(0), new Refills(2, 1), failures::add)) {
            assertThat(group.sign(new byte[] {7}, false, () -> {})).containsExactly(7);
            assertThat(failures).isEmpty();
            assertThatThrownBy(() -> group.sign(new byte[1], false, () -> {})).hasMessageContaining("provider is down");
            assertThat(failures).isNotEmpty();
        }
    }

    /** Otherwise a request that only some nodes admit would leave them in a refill that can never finish. */
    @Test
    void takingABatchStartsNoRefillUntilItsAttemptIsOver() {
        try (PartyThreads parties = new PartyThreads(NodeSet.of(1, 2));
                SigningGroup group = new SigningGroup(parties.runs().get(0), new Refills(1, 2), failure -> {})) {
            while (group.isRefilling()) {
                Pause.of(Duration.ofMillis(5));
            }
            group.sign(new byte[1], false, () -> {
                Pause.of(Duration.ofMillis(100));
                assertThat(group.attemptsMade()).isOne();
            });
            group.sign(
                    new byte[1], false, () -> assertThat(group.attemptsMade()).isEqualTo(2));
        }
    }

    /** Prepares one batch at a time until the provider goes down, and answers with μ for each that it spends. */
    private record Refills(int pool, int supplied) implements SigningProtocol<Batch> {
        @Override
        public BatchSizes sizes() {
            return new BatchSizes(1, 1, pool, false);
        }

        @Override
        public Optional<List<Batch>> prepare(long firstSerial) {
            return firstSerial < supplied ? Optional.of(List.of(() -> {})) : Optional.empty();
        }

        @Override
        public byte[] sign(byte[] mu, boolean deterministic, Supplier<Batch> batches, Runnable beforeRelease) {
            batches.get().wipe();
            beforeRelease.run();
            return mu;
        }

        @Override
        public void endPreparing() {}

        @Override
        public void endSigning() {}
    }

    @Test
    void aGroupThatStopsRefillingStillServesTheSignatureThatIsUnderWay() {
        AtomicReference<SigningGroup> group = new AtomicReference<>();
        SigningProtocol<Batch> hungry = new SigningProtocol<>() {
            @Override
            public BatchSizes sizes() {
                return new BatchSizes(1, 1, 2, false);
            }

            @Override
            public Optional<List<Batch>> prepare(long firstSerial) {
                return Optional.of(List.of(() -> {}));
            }

            @Override
            public byte[] sign(byte[] mu, boolean deterministic, Supplier<Batch> batches, Runnable beforeRelease) {
                group.get().stopRefilling();
                return new byte[Stream.generate(batches).limit(20).toList().size()];
            }

            @Override
            public void endPreparing() {}

            @Override
            public void endSigning() {}
        };

        try (PartyThreads parties = new PartyThreads(NodeSet.upTo(2));
                SigningGroup alone = new SigningGroup(parties.runs().get(0), hungry, failure -> {})) {
            group.set(alone);
            assertThat(alone.sign(new byte[64], false, () -> {})).hasSize(20);
        }
    }
}
