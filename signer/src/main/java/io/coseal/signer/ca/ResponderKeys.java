package io.coseal.signer.ca;

import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Validity;
import io.coseal.wire.Bytes;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.Responders;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.cert.X509CertificateHolder;
import org.springframework.stereotype.Component;

/** Each generation's delegated OCSP key: an ordinary one, short-lived, and sealed in the database for all replicas. */
@Component
public final class ResponderKeys {
    private static final String PROFILE = "ocsp-responder";

    record Responder(X509CertificateHolder certificate, Validity validity, PrivateKey key) {}

    private final Map<String, Responder> opened = new ConcurrentHashMap<>();
    private final CaRegistry cas;
    private final IssuanceService issuance;
    private final SecretKey storageKey;
    private final Clock clock;

    public ResponderKeys(CaRegistry cas, IssuanceService issuance, LocalIdentity service, Clock clock) {
        this.cas = cas;
        this.issuance = issuance;
        this.storageKey = service.sealingKey();
        this.clock = clock;
    }

    /** That of the responder in use. */
    public Optional<Validity> validityOf(CaGeneration issuer) {
        return of(issuer).map(Responder::validity);
    }

    /** Empty if there is none that is valid now. */
    Optional<Responder> of(CaGeneration issuer) {
        return Optional.ofNullable(opened.get(issuer.key()))
                .filter(responder -> !isDue(responder, issuer))
                .or(() -> load(issuer))
                .filter(responder -> responder.validity.includes(clock.instant()));
    }

    void renewIfDue(CaGeneration issuer) {
        KeySigner signer = cas.signerOf(issuer);
        int allowedDays = signer.policy().map(Policy::longestResponderDays).orElse(0);
        if (load(issuer).filter(responder -> !isDue(responder, issuer)).isPresent() || allowedDays == 0) {
            return;
        }
        Profile usual = issuance.settings().profiles().named(PROFILE);
        Profile profile = usual.lasting(Math.min(usual.days(), allowedDays));
        KeyPair keys = generate(signer.algorithm());
        Applicant applicant =
                Applicant.of(subject(issuer, signer), Bytes.of(keys.getPublic().getEncoded()));
        Bytes certificate =
                issuance.issue(issuer, applicant, profile).certificate().orElseThrow();
        try (Secret secret = Secret.wrap(keys.getPrivate().getEncoded())) {
            SealedSecret sealed = SealedSecret.of(storageKey, secret.bytes(), certificate.toArray());
            cas.repository().putResponder(issuer.key(), new CaRepository.StoredResponder(certificate, sealed));
        }
    }

    /** At half its life, unless it already lasts as long as the CA's chain; or if it is dated in the future. */
    private boolean isDue(Responder responder, CaGeneration issuer) {
        Instant now = clock.instant();
        Validity validity = responder.validity;
        return now.isAfter(validity.middle())
                ? issuer.authority().certificates().stream()
                        .allMatch(above -> Validity.of(above).end().isAfter(validity.end()))
                : !validity.includes(now);
    }

    /** Empty too if the storage key has changed, or the responder is revoked: a new one mends both. */
    private Optional<Responder> load(CaGeneration issuer) {
        Optional<Responder> found = cas.repository()
                .responder(issuer.key())
                .flatMap(this::open)
                .filter(responder -> !issuance.repository().isRevoked(responder.certificate));
        // The same object while it is the same responder, as cached answers refer to it.
        return Optional.ofNullable(opened.compute(
                issuer.key(),
                (key, old) -> found.map(fresh -> old != null && old.certificate.equals(fresh.certificate) ? old : fresh)
                        .orElse(null)));
    }

    private Optional<Responder> open(CaRepository.StoredResponder stored) {
        byte[] certificate = stored.certificate().toArray();
        return stored.privateKey().open(storageKey, certificate).map(secret -> {
            X509CertificateHolder holder = Certificates.read(certificate).get(0);
            return new Responder(holder, Validity.of(holder), privateKey(secret));
        });
    }

    /** The CA's own name with another common name. If the chain or the policy permits only other subjects, it is under the first of those. */
    private static X500Name subject(CaGeneration issuer, KeySigner signer) {
        RDN own = new RDN(BCStyle.CN, new DERUTF8String(Responders.NAME_PREFIX + "%.46s".formatted(issuer.ca())));
        Function<Stream<RDN>, X500Name> below =
                parts -> new X500Name(Stream.concat(parts, Stream.of(own)).toArray(RDN[]::new));
        X500Name usual =
                below.apply(Arrays.stream(issuer.certificate().getSubject().getRDNs())
                        .filter(part -> Arrays.stream(part.getTypesAndValues())
                                .noneMatch(pair ->
                                        Set.of(BCStyle.CN, BCStyle.EmailAddress).contains(pair.getType()))));
        List<List<X500Name>> limits = Stream.concat(
                        Stream.of(ChainConstraints.of(issuer.authority().certificates())
                                .permitted()),
                        signer.policy().map(Policy::permittedNames).stream())
                .map(PermittedNames::subjects)
                .filter(subtrees -> !subtrees.contains(PermittedNames.WILDCARD))
                .map(subtrees -> subtrees.stream().map(Names::parse).toList())
                .toList();
        return Stream.concat(
                        Stream.of(usual),
                        limits.stream().flatMap(List::stream).map(subtree -> below.apply(Stream.of(subtree.getRDNs()))))
                .filter(name -> limits.stream()
                        .allMatch(subtrees -> subtrees.stream().anyMatch(subtree -> Names.isWithin(name, subtree))))
                .findFirst()
                .orElse(usual);
    }

    private static KeyPair generate(Algorithm algorithm) {
        try {
            return KeyPairGenerator.getInstance(algorithm.toString(), Algorithm.provider())
                    .generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static PrivateKey privateKey(byte[] secret) {
        try {
            return KeyFactory.getInstance("ML-DSA", Algorithm.provider())
                    .generatePrivate(new PKCS8EncodedKeySpec(secret));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        } finally {
            Arrays.fill(secret, (byte) 0);
        }
    }
}
