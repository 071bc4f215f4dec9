package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.nodes.Keys;
import io.coseal.signer.store.AuthorityTable;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Act;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.KeySpec;
import io.coseal.wire.Names;
import io.coseal.wire.Policy;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;

/** The CAs of this service. Each has a key of its own. */
public final class Authorities {
    private static final int LONGEST_CHAIN = 8;

    private final AuthorityTable table;
    private final Keys keys;

    public Authorities(AuthorityTable table, Keys keys) {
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

    Optional<Policy> policyOf(CaApi.Authority authority) {
        return keys.policy(authority.key());
    }

    /** Gives the name and the key to each other, unless either belongs elsewhere. */
    public CaApi.Authority reserve(Act.NewCa wanted) {
        if (keys.get(wanted.key()).spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("key " + wanted.key() + " is not of purpose ca");
        }
        table.reserve(wanted.name(), wanted.key());
        return table.find(wanted.name())
                .filter(authority -> authority.key().equals(wanted.key()))
                .orElseThrow(() -> Problem.CONFLICT.because(
                        "CA " + wanted.name() + " has another key, or key " + wanted.key() + " has another CA"));
    }

    /** Takes the CA's own certificate and those above it, in any order. */
    public CaApi.Authority install(String name, List<X509CertificateHolder> given) {
        CaApi.Authority authority = get(name);
        KeyRecord key = keyOf(authority);
        X509CertificateHolder own = given.stream()
                .filter(certificate -> Certificates.isFor(certificate, key))
                .findFirst()
                .orElseThrow(() -> Problem.INVALID.because("no certificate here is for key " + key.name()
                        + ". Give the one that was issued for this CA's request."));
        requireUsable(own, authority);
        List<X509CertificateHolder> chain = new ArrayList<>(List.of(own));
        for (int length = 1; length < LONGEST_CHAIN && chain.size() == length; length++) {
            X509CertificateHolder last = chain.get(length - 1);
            given.stream()
                    .filter(above -> !chain.contains(above) && Certificates.isIssuedBy(last, above))
                    .findFirst()
                    .ifPresent(chain::add);
        }
        if (chain.size() < given.size()) {
            throw Problem.INVALID.because(
                    "the certificates do not form one chain. Give only this CA's own, and those of its issuers.");
        }
        table.setChain(name, chain.stream().map(Certificates::encode).toList());
        return get(name);
    }

    private void requireUsable(X509CertificateHolder own, CaApi.Authority authority) {
        Certificates.requireCa(own);
        KeyUsage usage = KeyUsage.fromExtensions(own.getExtensions());
        if (usage != null && !usage.hasUsages(KeyUsage.keyCertSign | KeyUsage.cRLSign)) {
            throw Problem.INVALID.because("the certificate's key usage must allow keyCertSign and cRLSign");
        }
        if (own.getNotAfter().toInstant().isBefore(Instant.now())) {
            throw Problem.INVALID.because(
                    "the certificate expired at " + own.getNotAfter().toInstant());
        }
        String issuer = policyOf(authority).map(Policy::issuer).orElse("");
        if (issuer.isEmpty() || !Names.same(own.getSubject(), Names.parse(issuer))) {
            throw Problem.INVALID.because("the certificate is for " + Text.brief(Names.format(own.getSubject()))
                    + ", but the key's policy signs as '" + Text.brief(issuer)
                    + "'. Change its \"issuer\" with 'coseal policy set' first.");
        }
    }
}
