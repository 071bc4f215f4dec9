package io.coseal.signer.approval;

import io.coseal.node.sitting.Sitting;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.ca.CrlPublisher;
import io.coseal.signer.nodes.SittingCoordinator;
import io.coseal.signer.store.SittingRepository;

/** Passes the end of a sitting on to the proposal or the CRL that waited for it. */
public record SittingFollowUp(ApprovalService approvals, CrlPublisher crls) implements SittingCoordinator.Listener {
    @Override
    public void succeeded(SittingRepository.Row row) {
        if (row.errand() instanceof SittingRepository.ForProposal proposal) {
            approvals.resume(proposal.id());
        } else if (row.errand() instanceof SittingRepository.ForCrl crl
                && row.sitting().business() instanceof Sitting.Signature signed) {
            crls.complete(crl, signed.message(), row.result().orElseThrow());
        }
    }

    @Override
    public void lapsed(SittingRepository.Row row) {
        if (row.errand() instanceof SittingRepository.ForProposal proposal) {
            approvals.lapse(proposal.id(), row.state() == SittingApi.State.EXPIRED, row.detail());
        }
    }
}
