package io.coseal.signer.approval;

import io.coseal.client.Api;
import io.coseal.signer.ca.RevocationService;
import io.coseal.signer.store.ProposalRepository;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import java.time.Clock;
import org.springframework.stereotype.Component;

/** Files a proposal in the service's own name, for an administrator who has only a token. It counts as no approval. */
@Component
record ProposalFiler(LocalIdentity local, ProposalRepository repository, Clock clock)
        implements RevocationService.Proposals {
    @Override
    public synchronized String file(KeyRecord key, Act act) {
        return repository.list(true).stream()
                .filter(entry -> entry.proposal().unverified(Proposal.class).asks(key.name(), act))
                .findFirst()
                .map(Api.ProposalEntry::id)
                .orElseGet(() -> {
                    Proposal proposal = Proposal.on(key, act, clock.instant());
                    return repository
                            .merge(local.sign(proposal), proposal.expires())
                            .id();
                });
    }
}
