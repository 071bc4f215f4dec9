package io.coseal.jca;

import io.coseal.client.SignerClient;
import io.coseal.client.Transport;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.Roster;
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
    private volatile @Nullable Identity identity;
    private volatile @Nullable Clients clients;
    private @Nullable Status status;

    /** @param pins the fingerprint of each alias's public key. A key that is seen for the first time is added. */
    public ClusterSession(PluginSettings settings, ConcurrentMap<String, String> pins) {
        this.settings = settings;
        this.pins = pins;
    }

    public void unlock(char[] pin) {
        identity = settings.unlock(pin)
                .orElseThrow(() -> Problem.UNAUTHENTICATED.because(
                        "the PIN is wrong: it does not open the setting \"credential\""));
        forgetClients();
    }

    /** Keys that were handed out stop signing too. */
    public void lock() {
        identity = null;
        forgetClients();
    }

    public boolean isUnlocked() {
        return identity != null;
    }

    public List<String> aliases() {
        return clients().signing.keys().stream().map(KeyRecord::name).sorted().toList();
    }

    /** Pins each key that is new, and leaves out any that is not the one that was pinned. */
    public List<KeyRecord> pinAll() {
        return clients().signing.keys().stream().filter(this::fitsPin).toList();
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
    public KeyRecord generate(String alias, Algorithm algorithm) {
        SignerClient client = clients().signing;
        KeySpec spec =
                new KeySpec(algorithm, settings.mode(), KeySpec.Purpose.CA, TrustModel.MAJORITY, settings.tolerance());
        return pin(new ProposalClient(client, settings.approvalWait())
                        .createKey(
                                Text.requireName("a key", alias),
                                new Act.CreateKey(spec, client.roster().nodeIds(), Optional.empty())))
                .record();
    }

    /** The signature is checked against the pinned key. */
    public byte[] sign(KeyRecord key, byte[] message, SignOptions options) {
        SignerClient client = clients().signing;
        if (key.spec().purpose() != KeySpec.Purpose.CA || !options.equals(SignOptions.USUAL)) {
            return client.sign(key, message, options).toArray();
        }
        ProposalClient proposals = new ProposalClient(client, settings.approvalWait());
        Optional<X500Name> ofCa = ToBeSigned.issuerIfForCa(message);
        if (ofCa.isPresent()) {
            return proposals.signForCa(key, ofCa.get(), message).toArray();
        }
        try {
            return client.sign(key, message, options).toArray();
        } catch (CosealException e) {
            // A subordinate CA's key signs a CRL or a leaf first, as another key has signed its certificate.
            if (e.problem() != Problem.REFUSED
                    || ToBeSigned.issuerOf(message)
                            .filter(issuer -> proposals.giveFirstPolicy(key.name(), issuer))
                            .isEmpty()) {
                throw e;
            }
            return client.sign(key, message, options).toArray();
        }
    }

    private ClusterKey pin(KeyRecord record) {
        if (!fitsPin(record)) {
            throw Problem.CONFLICT.because("the cluster's key with alias '" + record.name()
                    + "' is not the one that was pinned. Check \"urls\" and \"roster\".");
        }
        ClusterKey key = new ClusterKey(this, record);
        keys.put(record.name(), key);
        return key;
    }

    private synchronized List<Integer> nodesUp() {
        unlocked();
        if (status == null || System.nanoTime() - status.nanoTime > STATUS_LIFETIME.toNanos()) {
            try {
                status = new Status(clients().status.status().nodesUp(), Optional.empty(), System.nanoTime());
            } catch (CosealException e) {
                status = new Status(List.of(), Optional.of(e), System.nanoTime());
            }
        }
        if (status.fault.isPresent()) {
            throw status.fault.get();
        }
        return status.nodesUp;
    }

    private synchronized void forgetClients() {
        clients = null;
        status = null;
    }

    private boolean fitsPin(KeyRecord record) {
        String fingerprint = record.publicKey().fingerprint();
        return pins.computeIfAbsent(record.name(), alias -> fingerprint).equals(fingerprint);
    }

    private CosealException noQuorum(List<Integer> up) {
        return Problem.UNAVAILABLE.because(
                "no quorum: only nodes " + up + " are up. Signing resumes by itself when more are back.");
    }

    /** Made at the first use, since the roster may have to come from a service that is down at the unlocking. */
    private Clients clients() {
        Identity requester = unlocked();
        Clients made = clients;
        if (made == null) {
            Roster roster = settings.openRoster(() -> Transport.rosterAt(settings.service(), STATUS_DEADLINE));
            Clock clock = Clock.systemUTC();
            made = new Clients(
                    new SignerClient(settings.service(), roster, () -> requester, DEADLINE, clock),
                    new SignerClient(settings.service(), roster, () -> requester, STATUS_DEADLINE, clock));
            clients = made;
        }
        return made;
    }

    private Identity unlocked() {
        return Optional.ofNullable(identity)
                .orElseThrow(() -> Problem.UNAVAILABLE.because("the token is not active. Activate it with its PIN."));
    }
}
