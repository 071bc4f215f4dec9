package io.coseal.node;

import io.coseal.node.call.RecordCall;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Bucket;
import io.coseal.node.record.EntryStore;
import io.coseal.node.record.RecordKeeper;
import io.coseal.wire.Bytes;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.SignedCrl;

/** Answers the calls about this node's record. None of them needs another node. */
record RecordDispatcher(RecordKeeper keeper) {
    Reply answer(RecordCall call, byte[] message) {
        EntryStore entries = keeper.entries();
        if (call instanceof RecordCall.Summarize) {
            return new Reply.Holdings(entries.digests(), entries.crlStates());
        } else if (call instanceof RecordCall.ListIds list) {
            return new Reply.Result(Bucket.join(entries.ids(list.bucket())));
        } else if (call instanceof RecordCall.ReadEntries read) {
            return new Reply.Entries(entries.page(read.kind(), Bucket.split(read.ids())));
        } else if (call instanceof RecordCall.ReadCrl read) {
            return new Reply.Crl(entries.latestCrl(read.key()));
        } else if (call instanceof RecordCall.KeepEntries keep) {
            keeper.keep(keep.entries());
        } else if (call instanceof RecordCall.KeepCrl keep) {
            keeper.keepCrl(keep.key(), new SignedCrl(Bytes.of(message), keep.signature()));
        } else {
            return new Reply.Attestation(attest(call));
        }
        return new Reply.Done();
    }

    private Signed attest(RecordCall call) {
        if (call instanceof RecordCall.Revoke revoke) {
            return keeper.revoke(revoke.revocation(), revoke.order());
        } else if (call instanceof RecordCall.RevokeAll revoke) {
            return keeper.revokeAll(revoke.revocations(), revoke.order());
        } else if (call instanceof RecordCall.Decide decide) {
            return keeper.decide(decide.decision());
        } else if (call instanceof RecordCall.AttestHistory attest) {
            return keeper.history(attest.key(), attest.serial());
        }
        return keeper.witness(((RecordCall.Witness) call).approval());
    }
}
