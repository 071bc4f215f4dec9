package io.coseal.signer.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.client.Api;
import io.coseal.core.MovableClock;
import io.coseal.mpc.testing.Founding;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProposalRepositoryTest {
    private static final Founding CLUSTER = Founding.of(2);

    private final MovableClock clock = new MovableClock();
    private final Signed proposal = CLUSTER.approve(new Act.ClearQuarantine());
    private ProposalRepository proposals;

    @BeforeEach
    void file(@TempDir Path folder) {
        proposals = new ProposalRepository(EmbeddedDatabase.open(folder), clock);
        proposals.merge(proposal, clock.instant().plus(Proposal.LIFETIME));
    }

    @AfterEach
    void close() {
        proposals.database().close();
    }

    @Test
    void signaturesThatArriveTogetherAreAllKept() {
        CLUSTER.custodians().parallelStream()
                .forEach(signer -> proposals.merge(signer.newest().countersign(proposal), Instant.EPOCH));

        assertThat(entry().proposal().endorsements())
                .hasSize(1 + CLUSTER.custodians().size());
    }

    @Test
    void oneCallerCarriesItOutUntilThatOneMustHaveDied() {
        assertThat(proposals.claim(proposal.id())).isTrue();
        clock.advance(Duration.ofMinutes(3));
        assertThat(proposals.claim(proposal.id())).isFalse();
        assertThat(entry().state()).isEqualTo(Api.ProposalState.RUNNING);

        clock.advance(Duration.ofSeconds(1));
        assertThat(entry().state()).isEqualTo(Api.ProposalState.FAILED);
        assertThat(proposals.claim(proposal.id())).isTrue();
    }

    @Test
    void aClaimThatIsRenewedIsNotTakenForAbandoned() {
        proposals.claim(proposal.id());
        clock.advance(Duration.ofMinutes(2));
        proposals.renewClaim(proposal.id());
        clock.advance(Duration.ofMinutes(2));

        assertThat(entry().state()).isEqualTo(Api.ProposalState.RUNNING);
        assertThat(proposals.claim(proposal.id())).isFalse();
    }

    @Test
    void itExpiresAfterAWeek() {
        clock.advance(Proposal.LIFETIME);
        assertThat(proposals.list(true)).hasSize(1);

        clock.advance(Duration.ofSeconds(1));
        assertThat(proposals.list(true)).isEmpty();
        assertThat(proposals.list(false))
                .extracting(Api.ProposalEntry::state)
                .containsExactly(Api.ProposalState.EXPIRED);
    }

    private Api.ProposalEntry entry() {
        return proposals.find(proposal.id()).orElseThrow();
    }
}
