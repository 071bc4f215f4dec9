package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.InstallationRelay;
import io.coseal.signer.nodes.KeyRegistry;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.crypto.PublicIdentity;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.Roster;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.cert.X509CertificateHolder;

/** The CAs of this service. Each has a key of its own. */
public final class CaRegistry {

    private final CaRepository table;
    private final KeyRegistry keys;
    private final InstallationRelay installations;

    public CaRegistry(CaRepository table, KeyRegistry keys, InstallationRelay installations) {
        this.installations = installations;
        this.table = table;
        this.keys = keys;
    }

    public List<CaApi.Authority> all() {
        return table.all();
    }

    public CaApi.Authority get(String name) {
        return table.find(name)
                .orElseThrow(() -> Problem.NOT_FOUND.because("there is no CA " + name + ". See 'coseal ca list'."));
    }

    Optional<CaApi.Authority> ofKey(String key) {
        return table.findByKey(key);
    }

    KeyRecord keyOf(CaApi.Authority authority) {
        return keys.get(authority.key());
    }

    /** Whether each of its signatures takes a sitting. */
    boolean isInCustody(CaApi.Authority authority) {
        return keyOf(authority).spec().custody().isPresent();
    }

    Optional<Policy> policyOf(CaApi.Authority authority) {
        return keys.policy(authority.key());
    }

    /** Gives the name and the key to each other, unless either belongs elsewhere. */
    CaApi.Authority reserve(Act.NewCa wanted, Signed charter) {
        if (keys.get(wanted.key()).spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("key " + wanted.key() + " is not of purpose ca");
        }
        table.reserve(wanted.name(), wanted.key(), charter);
        return table.find(wanted.name())
                .filter(authority -> authority.key().equals(wanted.key()))
                .orElseThrow(() -> Problem.CONFLICT.because(
                        "CA " + wanted.name() + " has another key, or key " + wanted.key() + " has another CA"));
    }

    /** Checks first, so that a certificate that will not do leaves no CA behind. */
    public void adopt(Signed charter, String key, Act.AdoptCa act) {
        List<X509CertificateHolder> chain = Certificates.chain(
                keys.get(key),
                act.chain().stream()
                        .flatMap(der -> Certificates.read(der.toArray()).stream())
                        .toList());
        requireUsable(chain.get(0), key);
        save(reserve(new Act.NewCa(act.name(), key), charter), charter, Optional.empty(), chain);
    }

    /** For a CA that was certified here. */
    void certified(CaApi.Authority authority, Signed charter, List<X509CertificateHolder> chain) {
        save(authority, charter, Optional.empty(), chain);
    }

    /** @param installation which the caller has found to be an administrator's */
    public CaApi.Authority install(Signed installation) {
        Statement.Installation given = installation.unverified(Statement.Installation.class);
        CaApi.Authority authority = get(given.ca());
        save(
                authority,
                authority.charter(),
                Optional.of(installation),
                given.certificates().stream()
                        .flatMap(der -> Certificates.read(der.toArray()).stream())
                        .toList());
        return get(given.ca());
    }

    public List<Signed> wordsOnChain(String name, Bytes nonce) {
        return installations.words(get(name).name(), nonce);
    }

    public void repeatInstallations() {
        all().forEach(authority -> authority.installation().ifPresent(installations::repeat));
    }

    private void save(
            CaApi.Authority authority,
            Signed charter,
            Optional<Signed> installation,
            List<X509CertificateHolder> given) {
        List<X509CertificateHolder> chain = Certificates.chain(keyOf(authority), given);
        requireUsable(chain.get(0), authority.key());
        installation.ifPresent(installations::announce);
        table.update(new CaApi.Authority(
                authority.name(),
                authority.key(),
                charter,
                installation,
                chain.stream().map(Certificates::encode).toList()));
    }

    /** The policy's list of requesters holds for those who ask through this service too. */
    public void requireServes(String name, PublicIdentity caller, Roster roster) {
        if (policyOf(get(name)).filter(policy -> policy.serves(caller, roster)).isEmpty()) {
            throw Problem.REFUSED.because("policy rule \"requesters\": " + caller.name() + " may not use CA " + name);
        }
    }

    private void requireUsable(X509CertificateHolder own, String key) {
        Certificates.requireUsableCa(own);
        String issuer = keys.policy(key).map(Policy::issuer).orElse("");
        if (issuer.isEmpty() || !Names.same(own.getSubject(), Names.parse(issuer))) {
            throw Problem.INVALID.because("the certificate is for " + Text.brief(Names.format(own.getSubject()))
                    + ", but the key's policy signs as '" + Text.brief(issuer)
                    + "'. Change its \"issuer\" with 'coseal policy set' first.");
        }
    }
}
