package io.coseal.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class AcvpTest {
    @Test
    void keyGenerationMatchesNist() {
        assertThat(Acvp.keys()).hasSize(75).allSatisfy(test -> {
            WholeKey key = WholeKey.fromSeed(test.params(), test.seed());
            assertThat(key.publicKey().encode()).isEqualTo(test.publicKey());
            assertThat(key.encode()).isEqualTo(test.privateKey());
        });
    }

    @Test
    void everySignatureThatIsNotPreHashedMatchesNist() {
        assertThat(Acvp.signatures())
                .hasSize(540)
                .allMatch(test -> test.isMetBy(new SingleSigner(test.key()).sign(test.mu(), test.rnd())));
    }

    @Test
    void rejectionCasesMatchNistAndReachEveryPath() {
        Set<SingleSigner.Rejection> reached = EnumSet.noneOf(SingleSigner.Rejection.class);
        assertThat(Acvp.rejections())
                .hasSize(27)
                .allMatch(test -> test.isMetBy(new SingleSigner(test.key()).sign(test.mu(), test.rnd(), reached::add)));
        assertThat(reached).containsExactly(SingleSigner.Rejection.values());
    }
}
