package io.coseal.jca;

import io.coseal.client.SignerClient;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.bouncycastle.asn1.x500.X500Name;
import org.jspecify.annotations.Nullable;

/** One requester's standing connection to a cluster, which its PIN unlocks. Thread-safe. */
public final class ClusterSession {
    /** Below the 30 seconds that EJBCA gives an OCSP signature. */
    private static final Duration DEADLINE = Duration.ofSeconds(25);

    /** A host asks for the status on every request, and during an outage each answer is slow. */
    private static final Duration STATUS_LIFETIME = Duration.ofSeconds(2);

    private static final Duration STATUS_DEADLINE = Duration.ofSeconds(8);

    private record Clients(SignerClient signing, SignerClient status) {}

    /** @param fault why the service could not be asked */
    private record Status(List<Integer> nodesUp, Optional<CosealException> fault, long nanoTime) {}

    private final PluginSettings settings;
    private final Map<String, String> pins;
    private final Map<String, ClusterKey> keys = new ConcurrentHashMap<>();
    private volatile @Nullable Clients clients;
    private @Nullable Status status;

    /** @param pins the fingerprint of each alias's public key. A key that is seen for the first time is added. */
    public ClusterSession(PluginSettings settings, ConcurrentMap<String, String> pins) {
        this.settings = settings;
        this.pins = pins;
    }

    public void unlock(char[] pin) {
        Identity identity = Identity.unlock(settings.credential(), pin)
                .orElseThrow(() -> Problem.UNAUTHENTICATED.because(
                        "the PIN is wrong: it does not open the setting \"credential\""));
        Clock clock = Clock.systemUTC();
        clients = new Clients(
                new SignerClient(settings.service(), settings.roster(), () -> identity, DEADLINE, clock),
                new SignerClient(settings.service(), settings.roster(), () -> identity, STATUS_DEADLINE, clock));
        forgetStatus();
    }

    /** Keys that were handed out stop signing too. */
    public void lock() {
        clients = null;
    }

    public boolean isUnlocked() {
        return clients != null;
    }

    public List<String> aliases() {
        return clients().signing.keys().stream().map(KeyRecord::name).sorted().toList();
    }

    public ClusterKey key(String alias) {
        return find(alias)
                .orElseThrow(() -> Problem.NOT_FOUND.because("no key has the alias '" + Text.brief(alias)
                        + "'. Generate it, or set the alias (in EJBCA: certSignKey, crlSignKey, defaultKey, testKey) to one of "
                        + aliases() + "."));
    }

    public Optional<ClusterKey> find(String alias) {
        ClusterKey known = keys.get(alias);
        if (known != null || !Text.isName(alias)) {
            return Optional.ofNullable(known);
        }
        return clients().signing.findKey(alias).map(this::pin);
    }

    /** @throws CosealException naming what is down, if the nodes could not sign now */
    public void requireQuorum() {
        List<Integer> up = nodesUp();
        boolean enough = keys.isEmpty()
                ? up.size() > 2 * settings.tolerance()
                : keys.values().stream().anyMatch(key -> key.record().canSignWith(up))
                        || clients().status.keys().stream()
                                .anyMatch(key -> keys.containsKey(key.name()) && key.canSignWith(up));
        if (!enough) {
            throw noQuorum(up);
        }
    }

    public void requireQuorum(ClusterKey key) {
        List<Integer> up = nodesUp();
        // A reshare may have moved the key to other nodes.
        if (!key.record().canSignWith(up)
                && !pin(clients().status.key(key.alias())).record().canSignWith(up)) {
            throw noQuorum(up);
        }
    }

    /** Has the nodes generate a key, once the administrators approve. */
    public ClusterKey generate(String alias, Algorithm algorithm) {
        SignerClient client = clients().signing;
        KeySpec spec =
                new KeySpec(algorithm, settings.mode(), KeySpec.Purpose.CA, TrustModel.MAJORITY, settings.tolerance());
        return pin(new ProposalClient(client, settings.approvalWait())
                .createKey(
                        Text.requireName("a key", alias),
                        new Act.CreateKey(spec, client.roster().nodeIds(), Optional.empty())));
    }

    /** The signature is checked against the pinned key. */
    byte[] sign(KeyRecord key, byte[] message) {
        SignerClient client = clients().signing;
        Optional<X500Name> issuer =
                key.spec().purpose() == KeySpec.Purpose.CA ? ToBeSigned.issuerIfForCa(message) : Optional.empty();
        Bytes signature = issuer.isPresent()
                ? new ProposalClient(client, settings.approvalWait()).signForCa(key, issuer.get(), message)
                : client.sign(key, message, SignOptions.USUAL);
        return signature.toArray();
    }

    private ClusterKey pin(KeyRecord record) {
        String fingerprint = record.publicKey().fingerprint();
        if (!pins.computeIfAbsent(record.name(), alias -> fingerprint).equals(fingerprint)) {
            throw Problem.CONFLICT.because("the cluster's key with alias '" + record.name()
                    + "' is not the one that was pinned. Check \"urls\" and \"roster\".");
        }
        ClusterKey key = new ClusterKey(this, record);
        keys.put(record.name(), key);
        return key;
    }

    private synchronized List<Integer> nodesUp() {
        SignerClient client = clients().status;
        if (status == null || System.nanoTime() - status.nanoTime > STATUS_LIFETIME.toNanos()) {
            try {
                status = new Status(client.status().nodesUp(), Optional.empty(), System.nanoTime());
            } catch (CosealException e) {
                status = new Status(List.of(), Optional.of(e), System.nanoTime());
            }
        }
        if (status.fault.isPresent()) {
            throw status.fault.get();
        }
        return status.nodesUp;
    }

    private synchronized void forgetStatus() {
        status = null;
    }

    private CosealException noQuorum(List<Integer> up) {
        return Problem.UNAVAILABLE.because(
                "no quorum: only nodes " + up + " are up. Signing resumes by itself when more are back.");
    }

    private Clients clients() {
        return Optional.ofNullable(clients)
                .orElseThrow(() -> Problem.UNAVAILABLE.because("the token is not active. Activate it with its PIN."));
    }
}
