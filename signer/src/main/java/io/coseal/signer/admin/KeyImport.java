package io.coseal.signer.admin;

import io.coseal.client.SignerClient;
import io.coseal.core.WholeKey;
import io.coseal.core.WipeScope;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KemEnvelope;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.node.call.ImportedShares;
import io.coseal.node.net.Network;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.util.ArrayList;
import java.util.List;

/** Shares an existing key straight to the nodes. The service carries only ciphertext. */
public final class KeyImport {
    private KeyImport() {}

    /** @param order its {@code imported} is this key's public key */
    public static KeyRecord run(Proposer proposer, String name, Act.CreateKey order, WholeKey key) {
        SignerClient client = proposer.client();
        Roster roster = client.roster();
        Signed approval = proposer.approveImport(name, order);
        Committee committee = TrustSchemes.committee(order.spec(), order.nodes());
        List<Signed> inboxes = client.transport()
                .post("/keys/" + name + "/inboxes", approval, CaApi.Inboxes.class)
                .inboxes();

        proposer.progress().accept("Sharing key %s to nodes %s...".formatted(name, order.nodes()));
        List<KemEnvelope> parcels = new ArrayList<>();
        try (WipeScope scratch = new WipeScope()) {
            List<KeyShare> shares = KeyCreation.deal(key, committee);
            shares.forEach(scratch::add);
            for (int node : committee.firstSigningSet()) {
                Bytes inbox = roster.inboxOf(node, approval.digest(), inboxes);
                int[] share = shares.get(parcels.size()).values();
                parcels.add(KemEnvelope.of(inbox, share, approval.digest().toArray()));
            }
        }

        ImportedShares dealing = new ImportedShares(Bytes.of(key.publicKey().encodeInFull()), parcels);
        Signed delivery = client.identity()
                .sign(new Statement.Delivery(roster.cluster(), approval.digest(), Bytes.of(Json.bytes(dealing))));
        Signed record = client.transport()
                .post(
                        "/keys/" + name + "/shares",
                        new CaApi.Import(approval, delivery),
                        Signed.class,
                        Network.LONGEST_ONE_OFF);
        return client.requireCommitted(roster.chartered(record, approval));
    }
}
