package io.coseal.mpc.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.bench.Parties;
import io.coseal.mpc.link.Members;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SigningGroupTest {
    @Test
    void whenTheProviderGoesDownWhatWasPreparedStillSignsAndThenTheGroupEnds() {
        List<RuntimeException> failures = new CopyOnWriteArrayList<>();
        try (Parties parties = new Parties(Members.of(1, 2));
                SigningGroup group = new SigningGroup(parties.runs().get(0), new OneRefill(), failures::add)) {
            assertThat(group.sign(new byte[] {7}, false, () -> {})).containsExactly(7);
            assertThat(failures).isEmpty();
            assertThatThrownBy(() -> group.sign(new byte[1], false, () -> {})).hasMessageContaining("provider is down");
            assertThat(failures).isNotEmpty();
        }
    }

    /** Prepares one batch, and answers with μ for each batch that it can spend. */
    private static final class OneRefill implements Work<Batch> {
        @Override
        public Pace pace() {
            return new Pace(1, 1, 2, false);
        }

        @Override
        public Optional<List<Batch>> prepare(long firstSerial) {
            return firstSerial == 0 ? Optional.of(List.of(() -> {})) : Optional.empty();
        }

        @Override
        public byte[] sign(byte[] mu, boolean deterministic, Supplier<Batch> batches, Runnable beforeRelease) {
            batches.get().wipe();
            return mu;
        }

        @Override
        public void endPreparing() {}

        @Override
        public void endSigning() {}
    }
}
