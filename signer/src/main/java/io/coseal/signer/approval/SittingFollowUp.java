package io.coseal.signer.approval;

import io.coseal.node.sitting.Sitting;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.ca.KeySigner;
import io.coseal.signer.nodes.SittingCoordinator;
import io.coseal.signer.store.SittingRepository;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Passes the end of a sitting on to the proposal or the CRL that waited for it. */
@Component
record SittingFollowUp(ApprovalService approvals, CrlPublisher crls) {
    @EventListener
    void followUp(SittingCoordinator.Ended event) {
        SittingRepository.Row row = event.sitting();
        if (row.purpose() instanceof SittingRepository.ForProposal proposal) {
            if (row.result().isPresent()) {
                approvals.resume(proposal.id());
            } else {
                approvals.lapse(proposal.id(), row.state() == SittingApi.State.EXPIRED, row.detail());
            }
        } else if (row.purpose() instanceof SittingRepository.ForCrl crl
                && row.sitting().business() instanceof Sitting.Signature asked) {
            row.result()
                    .ifPresent(signature ->
                            crls.complete(new KeySigner.CrlDraft(crl.ca(), crl.crl(), asked.message()), signature));
        }
    }
}
