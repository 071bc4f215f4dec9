package io.coseal.signer.service;

import io.coseal.mpc.custody.Sitting;
import io.coseal.signer.api.SittingApi;
import io.coseal.signer.ca.Crls;
import io.coseal.signer.nodes.Clerk;
import io.coseal.signer.store.SittingTable;

/** Passes the end of a sitting on to the proposal or the CRL that waited for it. */
record Errands(Approvals approvals, Crls crls) implements Clerk.Errands {
    @Override
    public void succeeded(SittingTable.Row row) {
        if (row.errand() instanceof SittingTable.ForProposal proposal) {
            approvals.resume(proposal.id());
        } else if (row.errand() instanceof SittingTable.ForCrl crl
                && row.sitting().business() instanceof Sitting.Signature signed) {
            crls.complete(crl, signed.message(), row.result().orElseThrow());
        }
    }

    @Override
    public void lapsed(SittingTable.Row row) {
        if (row.errand() instanceof SittingTable.ForProposal proposal) {
            approvals.lapse(proposal.id(), row.state() == SittingApi.State.EXPIRED, row.detail());
        }
    }
}
