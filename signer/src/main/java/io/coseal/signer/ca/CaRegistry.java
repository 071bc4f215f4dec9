package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CrlSeries;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.CrlPartitions;
import io.coseal.wire.x509.Names;
import java.time.Clock;
import java.util.Comparator;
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

    /** Every generation that has a certificate and still has work to do, of all CAs. */
    public List<CaGeneration> certified() {
        return repository.all().stream().filter(this::isInService).toList();
    }

    /** One that has expired speaks of no valid certificate. It goes on only while it is the one that a renewal would extend. */
    public boolean isInService(CaGeneration generation) {
        return generation.isCertified()
                && !repository.isKeyDeleted(generation)
                && (Validity.of(generation.certificate()).end().isAfter(clock.instant()) || isIssuing(generation));
    }

    /** Whether new certificates would come from it. */
    public boolean isIssuing(CaGeneration generation) {
        return !repository.isRetired(generation.ca())
                && repository.generationsOf(generation.ca()).stream()
                        .noneMatch(other -> other.isCertified() && other.number() > generation.number());
    }

    public CaApi.Lineage lineage(String ca) {
        int partitions = repository.partitions(current(ca).ca());
        return new CaApi.Lineage(
                repository.generationsOf(ca).stream()
                        .sorted(Comparator.comparing(CaGeneration::number))
                        .map(each -> new CaApi.Generation(
                                each.number(), each.authority(), repository.isKeyDeleted(each), partitions))
                        .toList(),
                repository.isRetired(ca));
    }

    /** @see CrlSeries#address */
    public CrlSeries seriesAt(String address) {
        int partition = CrlPartitions.ofAddress(address).orElse(0);
        CaGeneration issuer = at(partition == 0 ? address : address.substring(0, address.indexOf("~~")));
        return Optional.of(new CrlSeries(issuer, partition))
                .filter(series -> series.address().equals(address)
                        && (partition == 0 || partition <= repository.partitions(issuer.ca())))
                .orElseThrow(() -> Problem.NOT_FOUND.because("CA " + issuer.ca() + " has no such partition"));
    }

    /** A renewal replaces the charter, but an adopted CA's first key is an imported one. */
    boolean wasAdopted(String ca) {
        return repository.generationsOf(ca).stream()
                .filter(each -> !repository.isKeyDeleted(each))
                .anyMatch(each ->
                        each.authority().charter().unverified(Proposal.class).act() instanceof Act.AdoptCa
                                || signerOf(each).key().imported());
    }

    public void requireNotRetired(String ca) {
        if (repository.isRetired(ca)) {
            throw Problem.REFUSED.because("CA " + ca + " is retired, and only revokes. Issue from another CA.");
        }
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

    public void requireMayBeCa(String key) {
        if (signers.signerOf(key).key().spec().purpose() != KeySpec.Purpose.CA) {
            throw Problem.INVALID.because("key " + key + " is not of purpose ca");
        }
        record.awaitCaughtUp();
    }

    /** Gives the name and the key to each other, unless either belongs elsewhere. */
    public CaGeneration reserve(Act.NewCa wanted, Signed charter) {
        requireMayBeCa(wanted.key());
        CaGeneration reserved = reserveQuietly(wanted, charter);
        record.publishCas();
        return reserved;
    }

    /** The same, without a word to the nodes, so that it can be part of a transaction. */
    public CaGeneration reserveQuietly(Act.NewCa wanted, Signed charter) {
        repository.reserve(wanted.name(), wanted.number(), wanted.key(), charter);
        return repository
                .findByKey(wanted.key())
                .filter(generation -> generation.asApproved().equals(wanted))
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
        if (repository.isKeyDeleted(issuer)) {
            throw Problem.REFUSED.because("CA " + ca + " is retired, and its key has been deleted");
        }
        if (signerOf(issuer)
                .policy()
                .filter(policy -> principal.acme() || policy.serves(principal.name(), principal.administrator()))
                .isEmpty()) {
            throw Problem.REFUSED.because("policy rule \"requesters\": " + principal.name() + " may not use CA " + ca);
        }
        return issuer;
    }

    private static CosealException missing(String ca) {
        return Problem.NOT_FOUND.because("there is no CA " + Text.brief(ca) + ". See 'coseal ca list'.");
    }
}
