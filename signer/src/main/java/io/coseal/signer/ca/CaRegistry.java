package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Names;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** The CAs of this service, and their generations. It finds none while the database may be behind the nodes. */
@Component
public record CaRegistry(CaRepository repository, KeySigner.Factory signers, NodeRecord record, Clock clock) {
    /** The current generation of each CA. */
    public List<CaApi.Authority> all() {
        record.awaitCaughtUp();
        Map<String, CaGeneration> newest = new LinkedHashMap<>();
        repository
                .all()
                .forEach(generation -> newest.merge(
                        generation.ca(),
                        generation,
                        (older, newer) -> newer.isCertified() || !older.isCertified() ? newer : older));
        return newest.values().stream().map(CaGeneration::authority).toList();
    }

    /** Every generation that has a certificate, of all CAs. */
    public List<CaGeneration> certified() {
        return repository.all().stream().filter(CaGeneration::isCertified).toList();
    }

    /** The newest generation that has a certificate, or else the one that waits for it. */
    public CaGeneration current(String ca) {
        record.awaitCaughtUp();
        List<CaGeneration> all = repository.generationsOf(ca);
        return Stream.concat(all.stream().filter(CaGeneration::isCertified), all.stream())
                .findFirst()
                .orElseThrow(() -> missing(ca));
    }

    /** @see CaGeneration#address */
    public CaGeneration at(String address) {
        return find(address).orElseThrow(() -> missing(address));
    }

    Optional<CaGeneration> find(String address) {
        record.awaitCaughtUp();
        return Stream.of(address.split("~", 2)[0])
                .filter(Text::isName)
                .flatMap(ca -> repository.generationsOf(ca).stream())
                .filter(generation -> generation.address().equals(address))
                .findFirst();
    }

    /** Empty for a key that outside CA software uses. */
    public Optional<CaGeneration> withKey(String key) {
        record.awaitCaughtUp();
        return repository.findByKey(key);
    }

    public void update(CaApi.Authority authority) {
        repository.update(authority);
        record.publishCas();
    }

    public KeySigner signerOf(CaGeneration generation) {
        return signers.signerOf(generation.key());
    }

    /** Gives the name and the key to each other, unless either belongs elsewhere. */
    public CaGeneration reserve(Act.NewCa wanted, Signed charter) {
        if (signers.signerOf(wanted.key()).key().spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("key " + wanted.key() + " is not of purpose ca");
        }
        record.awaitCaughtUp();
        repository.reserve(wanted.name(), 1, wanted.key(), charter);
        record.publishCas();
        return repository
                .findByKey(wanted.key())
                .filter(generation -> generation.ca().equals(wanted.name()))
                .orElseThrow(() -> Problem.CONFLICT.because(
                        "CA " + wanted.name() + " has another key, or key " + wanted.key() + " has another CA"));
    }

    /** The certificates in order from the key's own, which must be one that a CA can work with. */
    public List<Bytes> usableChain(String key, List<Bytes> given) {
        KeySigner signer = signers.signerOf(key);
        Stream<X509CertificateHolder> all = given.stream().flatMap(der -> Certificates.read(der.toArray()).stream());
        List<X509CertificateHolder> chain = Certificates.chain(signer.key(), all.toList());
        Certificates.requireUsableCa(chain.get(0), clock.instant());
        X500Name subject = chain.get(0).getSubject();
        String issuer = signer.policy().map(Policy::issuer).orElse("");
        if (issuer.isEmpty() || !Names.same(subject, Names.parse(issuer))) {
            throw Problem.INVALID.because(
                    "the certificate is for " + Text.brief(Names.format(subject)) + ", but the key's policy signs as '"
                            + Text.brief(issuer) + "'. Change its \"issuer\" with 'coseal policy set' first.");
        }
        return chain.stream().map(Certificates::encode).toList();
    }

    /** The policy's list of requesters holds for those who ask through this service too. */
    CaGeneration serving(String ca, Principal principal) {
        principal.requireMayUse(ca, clock.instant());
        CaGeneration issuer = current(ca);
        if (signerOf(issuer)
                .policy()
                .filter(policy -> policy.serves(principal.name(), principal.administrator()))
                .isEmpty()) {
            throw Problem.REFUSED.because("policy rule \"requesters\": " + principal.name() + " may not use CA " + ca);
        }
        return issuer;
    }

    private static CosealException missing(String ca) {
        return Problem.NOT_FOUND.because("there is no CA " + Text.brief(ca) + ". See 'coseal ca list'.");
    }
}
