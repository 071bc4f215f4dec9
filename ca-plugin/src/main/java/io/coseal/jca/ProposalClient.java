package io.coseal.jca;

import io.coseal.client.Api;
import io.coseal.client.SignerClient;
import io.coseal.wire.Bytes;
import io.coseal.wire.Deadline;
import io.coseal.wire.Problem;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.x509.Names;
import java.time.Duration;
import java.util.Optional;
import org.bouncycastle.asn1.x500.X500Name;

/** What a requester can only propose. Each call waits, in all, as long as it was given. */
final class ProposalClient {
    private static final System.Logger LOG = System.getLogger(ProposalClient.class.getName());

    private final SignerClient client;
    private final Deadline end;

    ProposalClient(SignerClient client, Duration patience) {
        this.client = client;
        end = Deadline.after(patience);
    }

    KeyRecord createKey(String name, Act.CreateKey order) {
        Api.Outcome outcome = carryOut(client.draft(Optional.of(name), order));
        return client.roster().acknowledged(outcome.attestation().orElseThrow());
    }

    /** A key with no policy is offered the standard one first, for this requester alone and the name in these bytes. */
    Bytes signForCa(KeyRecord pinned, X500Name issuer, byte[] toBeSigned) {
        KeyRecord current = client.key(pinned.name());
        if (client.policy(current.name()).isEmpty()) {
            Policy own =
                    Policy.forOutsideCa(Names.format(issuer), client.identity().name());
            carryOut(client.draft(current, new Act.SetPolicy(own)));
        }
        Bytes signature = carryOut(client.draft(current, new Act.SignForCa(Bytes.of(toBeSigned), Optional.empty())))
                .signature()
                .orElse(Bytes.EMPTY);
        if (!pinned.spec().algorithm().verifies(pinned.publicKey(), toBeSigned, signature)) {
            throw Problem.INTERNAL.because("the signature does not verify under the pinned key " + pinned.name());
        }
        return signature;
    }

    private Api.Outcome carryOut(Proposal proposal) {
        Api.ProposalEntry entry = client.findOwn(earlier ->
                        earlier.key().equals(proposal.key()) && earlier.act().equals(proposal.act()))
                .orElseGet(() -> client.submit(client.identity().sign(proposal)));
        if (entry.state().isOpen()) {
            String id = entry.proposal().id();
            LOG.log(System.Logger.Level.WARNING, "Waiting for administrators to run: coseal approval approve " + id);
        }
        return client.await(entry, end);
    }
}
