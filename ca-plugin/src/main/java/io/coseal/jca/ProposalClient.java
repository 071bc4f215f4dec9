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

    /** A key with no policy is offered the standard one, for this requester alone and this name. False if it has one. */
    boolean giveFirstPolicy(String key, X500Name issuer) {
        if (client.policy(key).isPresent()) {
            return false;
        }
        Policy own = Policy.forOutsideCa(Names.format(issuer), client.identity().name());
        carryOut(client.draft(client.key(key), new Act.SetPolicy(own)));
        return true;
    }

    Bytes signForCa(KeyRecord pinned, X500Name issuer, byte[] toBeSigned) {
        giveFirstPolicy(pinned.name(), issuer);
        KeyRecord current = client.key(pinned.name());
        Bytes signature = carryOut(client.draft(current, new Act.SignForCa(Bytes.of(toBeSigned), Optional.empty())))
                .signature()
                .orElse(Bytes.EMPTY);
        if (!pinned.spec().algorithm().verifies(pinned.publicKey(), toBeSigned, signature)) {
            throw Problem.INTERNAL.because("the signature does not verify under the pinned key " + pinned.name());
        }
        return signature;
    }

    /** A host that gave up waiting asks again, and the administrators may have approved in between. */
    private Api.Outcome carryOut(Proposal proposal) {
        Api.ProposalEntry entry = client.findOwn(
                        earlier -> earlier.key().equals(proposal.key())
                                && earlier.act().equals(proposal.act()),
                        done -> true)
                .orElseGet(() -> client.submit(client.identity().sign(proposal)));
        if (entry.state().isOpen()) {
            String id = entry.proposal().id();
            LOG.log(System.Logger.Level.WARNING, "Waiting for administrators to run: coseal approval approve " + id);
        }
        return client.await(entry, end);
    }
}
