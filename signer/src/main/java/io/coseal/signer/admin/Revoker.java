package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Revokes a certificate, and takes only the nodes' word that the revocation is stored. */
public record Revoker(Proposer proposer) {
    /** @param storedBy the nodes that have signed for it */
    public record Outcome(CaApi.Summary summary, List<Integer> storedBy) {}

    public Outcome revoke(String ca, String serial, RevocationReason reason) {
        String hex = Serials.canonical(serial);
        try {
            return ask(ca, hex, reason);
        } catch (CosealException e) {
            if (e.problem() != Problem.WAITING) {
                throw e;
            }
            approve(ca, hex, reason);
            return ask(ca, hex, reason);
        }
    }

    private Outcome ask(String ca, String serial, RevocationReason reason) {
        SignerClient client = proposer.client();
        CaClient cas = new CaClient(client);
        Signed order = client.identity()
                .sign(new Statement.RevocationOrder(
                        client.roster().cluster(),
                        ca,
                        serial,
                        reason,
                        client.now().plus(Statement.ORDER_LIFETIME)));
        CaApi.Revoked answer = cas.revoke(ca, serial, new CaApi.RevokeOrder(Optional.of(reason), Optional.of(order)));
        Revocation latest = new Revocation(serial, client.now().plus(Statement.CLOCK_SKEW), reason);
        Map<Integer, Statement.History> words = cas.about(ca, serial, answer.receipts());
        words.values()
                .removeIf(word ->
                        word.revocation().filter(held -> held.covers(latest)).isEmpty());
        return new Outcome(answer.summary(), List.copyOf(words.keySet()));
    }

    /** The service has filed the proposal. This signs it only if it is for this very serial and reason. */
    private void approve(String ca, String serial, RevocationReason reason) {
        CaClient cas = new CaClient(proposer.client());
        CaApi.Detail detail = cas.certificate(ca, serial);
        Bytes toBeSigned = detail.toBeSigned()
                .orElseGet(() -> Bytes.of(Der.encode(
                        Certificates.read(detail.certificate().orElseThrow().toArray())
                                .get(0)
                                .toASN1Structure()
                                .getTBSCertificate())));
        if (!ToBeSigned.Cert.onRecord(toBeSigned).serial().equals(serial)) {
            throw Problem.INTERNAL.because(
                    "the service returned another certificate. Treat it as faulty or compromised.");
        }
        proposer.second(proposer.client().key(cas.verified(ca).key()), new Act.RevokeCa(toBeSigned, reason));
    }
}
