package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.Secret;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Serials;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.crypto.SecretKey;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.cert.X509CertificateHolder;

/** Each CA's delegated OCSP key: an ordinary one, short-lived, and sealed in the database for all replicas. */
public final class ResponderKeys {
    private static final String PROFILE = "ocsp-responder";

    record Responder(X509CertificateHolder certificate, PrivateKey key) {}

    private final CaRepository table;
    private final CaRegistry authorities;
    private final IssuanceService issuer;
    private final Supplier<Profiles> profiles;
    private final SecretKey storageKey;
    private final Map<String, Responder> opened = new ConcurrentHashMap<>();

    public ResponderKeys(
            CaRepository table,
            CaRegistry authorities,
            IssuanceService issuer,
            Supplier<Profiles> profiles,
            SecretKey storageKey) {
        this.table = table;
        this.authorities = authorities;
        this.issuer = issuer;
        this.profiles = profiles;
        this.storageKey = storageKey;
    }

    /** Empty if there is none that is still valid. */
    Optional<Responder> of(CaApi.Authority authority) {
        return Optional.ofNullable(opened.get(authority.name()))
                .filter(responder -> !isDue(responder, authority))
                .or(() -> load(authority))
                .filter(responder ->
                        responder.certificate.getNotAfter().toInstant().isAfter(Instant.now()));
    }

    synchronized void renewIfDue(CaApi.Authority authority) {
        int allowedDays = authorities
                .policyOf(authority)
                .map(Policy::longestResponderDays)
                .orElse(0);
        if (allowedDays == 0
                || load(authority)
                        .filter(responder -> !isDue(responder, authority))
                        .isPresent()) {
            return;
        }
        Profile profile = profiles.get().named(PROFILE);
        KeyPair keys = generate(authorities.keyOf(authority).spec().algorithm());
        Applicant applicant =
                Applicant.of(subject(authority), Bytes.of(keys.getPublic().getEncoded()));
        Bytes certificate = issuer.issue(
                        authority, applicant, profile.lasting(Math.min(profile.days(), allowedDays)), Optional.empty())
                .certificate()
                .orElseThrow();
        try (Secret secret = Secret.wrap(keys.getPrivate().getEncoded())) {
            SealedSecret sealed = SealedSecret.of(storageKey, secret.bytes(), certificate.toArray());
            table.putResponder(authority.name(), new CaRepository.StoredResponder(certificate, sealed));
        }
    }

    /** At half its life, unless it already lasts as long as the CA's chain. */
    private static boolean isDue(Responder responder, CaApi.Authority authority) {
        Instant start = responder.certificate.getNotBefore().toInstant();
        Instant end = responder.certificate.getNotAfter().toInstant();
        return Instant.now().isAfter(start.plus(Duration.between(start, end).dividedBy(2)))
                && authority.certificates().stream()
                        .allMatch(above -> above.getNotAfter().toInstant().isAfter(end));
    }

    /** Empty too if the storage key has changed, or the responder is revoked: a new one mends both. */
    private Optional<Responder> load(CaApi.Authority authority) {
        Optional<Responder> found = table.responder(authority.name())
                .flatMap(stored -> stored.privateKey()
                        .open(storageKey, stored.certificate().toArray())
                        .map(ResponderKeys::privateKey)
                        .map(key -> new Responder(
                                Certificates.read(stored.certificate().toArray())
                                        .get(0),
                                key)))
                .filter(responder -> issuer.show(authority.name(), Serials.hex(responder.certificate.getSerialNumber()))
                                .summary()
                                .status()
                        != CaApi.Status.REVOKED);
        opened.compute(authority.name(), (name, old) -> found.orElse(null));
        return found;
    }

    /** The CA's own name with another common name, so that it falls within the same permitted subjects. */
    private static X500Name subject(CaApi.Authority authority) {
        Stream<RDN> shared = Arrays.stream(authority.certificate().getSubject().getRDNs())
                .filter(part -> Arrays.stream(part.getTypesAndValues())
                        .noneMatch(
                                pair -> Set.of(BCStyle.CN, BCStyle.EmailAddress).contains(pair.getType())));
        return new X500Name(Stream.concat(
                        shared,
                        Stream.of(new RDN(
                                BCStyle.CN, new DERUTF8String("OCSP responder of %.46s".formatted(authority.name())))))
                .toArray(RDN[]::new));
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
