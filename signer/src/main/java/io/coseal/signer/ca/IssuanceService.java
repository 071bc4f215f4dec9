package io.coseal.signer.ca;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.nodes.SigningCoordinator;
import io.coseal.signer.nodes.SigningOrder;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.CertificateRequests;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.Json;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;

/** Issues certificates. Each is on record before the nodes see it, and complete before the caller does. */
public final class IssuanceService {
    private static final String CA_PROFILE = "ca";

    private final CaRegistry authorities;
    private final CertificateRepository table;
    private final SigningCoordinator coordinator;
    private final Supplier<Profiles> profiles;
    private final String serviceUrl;

    public IssuanceService(
            CaRegistry authorities,
            CertificateRepository table,
            SigningCoordinator coordinator,
            Supplier<Profiles> profiles,
            String serviceUrl) {
        this.authorities = authorities;
        this.table = table;
        this.coordinator = coordinator;
        this.profiles = profiles;
        this.serviceUrl = serviceUrl;
    }

    /**
     * @param retryKey the same key with the same order gives the same certificate
     * @param administrator only one may have an OCSP responder certified, which can vouch for every certificate
     */
    public CaApi.Detail issue(String ca, CaApi.IssueOrder order, Optional<String> retryKey, boolean administrator) {
        CaApi.Authority authority = authorities.get(ca);
        coordinator.requireRoom(authority.key());
        Bytes request = CertificateRequests.extract(order.request().getBytes(UTF_8));
        Optional<CertificateRepository.Retry> retry = retryKey.map(key -> new CertificateRepository.Retry(
                key,
                Bytes.digestOf(Json.bytes(new CaApi.IssueOrder(request.toString(), order.profile(), order.days())))));
        Optional<CaApi.Detail> earlier = retry.flatMap(same -> resume(authority, same));
        if (earlier.isPresent()) {
            return earlier.get();
        }
        Applicant applicant = CertificateRequests.read(request.toArray());
        Profile profile =
                profiles.get().named(order.profile().orElse(applicant.namesAHost() ? "tls-server" : "tls-client"));
        if (profile.kind() == Profile.Kind.CA) {
            throw Problem.REFUSED.because(
                    "a CA certificate needs the administrators' approval. Use 'coseal ca certify'.");
        }
        // The nodes see only the service's name on this request, so the policy's rule is applied here.
        boolean reserved = profile.kind() == Profile.Kind.RESPONDER
                || (profile.mayAnswerOcsp()
                        && authorities
                                .policyOf(authority)
                                .filter(policy -> !policy.restrictions().respondersForRequesters())
                                .isPresent());
        if (reserved && !administrator) {
            throw Problem.REFUSED.because("only an administrator can have an OCSP responder certified");
        }
        return issue(authority, applicant, profile.lasting(order.days().orElse(profile.days())), retry);
    }

    CaApi.Detail issue(
            CaApi.Authority authority,
            Applicant applicant,
            Profile profile,
            Optional<CertificateRepository.Retry> retry) {
        requireNotRevoked(authority);
        KeySpec spec = authorities.keyOf(authority).spec();
        if (spec.custody().isPresent()) {
            throw Problem.REFUSED.because("custodians hold the key of CA " + authority.name()
                    + ", so it certifies only CAs. Issue from an intermediate: see 'coseal ca init --parent'.");
        }
        ToBeSigned.Cert draft = new CertificateBuilder(
                        authority.name(), spec.algorithm(), authority.certificates(), serviceUrl)
                .draft(applicant, profile);
        if (table.add(authority.name(), draft, profile.name(), retry)) {
            return finish(authority, serialOf(draft));
        }
        return retry.flatMap(same -> resume(authority, same)).orElseThrow(IssuanceService::underWay);
    }

    /** Signs what the administrators approved, and sets up the CA that it is for. */
    public Bytes signApproved(Signed approval, KeyRecord key, Act.SignForCa act) {
        Optional<CaApi.Authority> subject = act.newCa().map(wanted -> authorities.reserve(wanted, approval));
        Bytes signature = relay(coordinator.order(key, act.toBeSigned().toArray(), Optional.of(approval)));
        if (subject.isPresent() && ToBeSigned.parse(act.toBeSigned().toArray()) instanceof ToBeSigned.Cert draft) {
            Stream<X509CertificateHolder> above =
                    authorities
                            .ofKey(key.name())
                            .filter(issuer ->
                                    !issuer.name().equals(subject.get().name()))
                            .stream()
                            .flatMap(issuer -> issuer.certificates().stream());
            authorities.certified(
                    subject.get(),
                    approval,
                    Stream.concat(
                                    Certificates.read(Certificates.join(
                                                            draft.tbs(),
                                                            key.spec().algorithm(),
                                                            signature)
                                                    .toArray())
                                            .stream(),
                                    above)
                            .toList());
        }
        return signature;
    }

    /** Passes on bytes that someone else drafted. If a CA of this service owns the key, its records must stay whole. */
    public Bytes relay(SigningOrder order) {
        Optional<CaApi.Authority> issuer = authorities.ofKey(order.key().name());
        Optional<ToBeSigned> parsed =
                issuer.flatMap(any -> parse(order.message())).filter(kind -> !(kind instanceof ToBeSigned.Request));
        if (parsed.isEmpty()) {
            return coordinator.sign(order);
        }
        String ca = issuer.get().name();
        if (!(parsed.get() instanceof ToBeSigned.Cert draft)) {
            throw Problem.REFUSED.because("key " + order.key().name() + " belongs to CA " + ca
                    + ", which makes its own CRLs and OCSP responses. Give other CA software a key of its own.");
        }
        requireNotRevoked(issuer.get());
        String serial = serialOf(draft);
        if (serial.length() > 2 * 20) {
            throw Problem.INVALID.because("a serial has at most 20 octets");
        }
        if (!table.add(ca, draft, draft.isForCa() ? CA_PROFILE : "external", Optional.empty())
                && !(table.resume(ca, serial) && row(ca, serial).toBeSigned().equals(Bytes.of(order.message())))) {
            throw Problem.CONFLICT.because("CA " + ca + " has used serial " + serial + " before");
        }
        return signOnce(ca, serial, row -> order);
    }

    /** Empty for what the nodes will refuse in their own words. */
    private static Optional<ToBeSigned> parse(byte[] message) {
        try {
            return Optional.of(ToBeSigned.parse(message));
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    public CaApi.Detail show(String ca, String serial) {
        CaApi.Authority authority = authorities.get(ca);
        CertificateRepository.Row row = row(ca, Serials.hex(Serials.parse(serial)));
        Algorithm algorithm = authorities.keyOf(authority).spec().algorithm();
        return new CaApi.Detail(
                row.summary(),
                row.signature()
                        .map(signature ->
                                Certificates.join(Der.parse(row.toBeSigned().toArray()), algorithm, signature)),
                Optional.of(row.toBeSigned()).filter(drafted -> row.signature().isEmpty() && drafted.length() > 0));
    }

    public CaApi.Detail revoke(String ca, String serial, RevocationReason reason, boolean administrator) {
        CaApi.Detail target = show(ca, serial);
        if (target.summary().profile().equals(CA_PROFILE) && !administrator) {
            throw Problem.REFUSED.because("only an administrator can revoke a CA's certificate");
        }
        if (target.certificate().filter(authorities.get(ca).chain()::contains).isPresent()) {
            throw Problem.REFUSED.because(
                    "this is the root's own certificate, which a CRL cannot withdraw. Remove it from the trust stores.");
        }
        table.revoke(ca, target.summary().serial(), reason);
        return show(ca, serial);
    }

    private Optional<CaApi.Detail> resume(CaApi.Authority authority, CertificateRepository.Retry retry) {
        return table.findRetry(authority.name(), retry.key()).map(row -> {
            if (!row.requestDigest().equals(Optional.of(retry.digest()))) {
                throw Problem.CONFLICT.because("this idempotency key was used for another request. Choose a new one.");
            }
            if (row.signature().isEmpty()
                    && !table.resume(authority.name(), row.summary().serial())) {
                throw underWay();
            }
            return finish(authority, row.summary().serial());
        });
    }

    private CaApi.Detail finish(CaApi.Authority authority, String serial) {
        signOnce(
                authority.name(),
                serial,
                row -> coordinator.order(
                        authorities.keyOf(authority), row.toBeSigned().toArray(), Optional.empty()));
        return show(authority.name(), serial);
    }

    /** Gives the signature on record, having had it made if there was none. */
    private Bytes signOnce(String ca, String serial, Function<CertificateRepository.Row, SigningOrder> order) {
        CertificateRepository.Row row = row(ca, serial);
        if (row.signature().isPresent()) {
            return row.signature().get();
        }
        AtomicBoolean mayExist = new AtomicBoolean();
        Bytes signature;
        try {
            signature = coordinator.sign(order.apply(row), () -> mayExist.set(true));
        } catch (CosealException e) {
            if (!mayExist.get()) {
                table.discard(ca, serial);
            }
            throw e;
        }
        table.complete(ca, serial, signature);
        return row(ca, serial).signature().orElseThrow();
    }

    private void requireNotRevoked(CaApi.Authority authority) {
        if (!authority.chain().isEmpty()
                && authority.certificates().stream()
                        .anyMatch(
                                above -> table.isRevoked(above.toASN1Structure().getTBSCertificate()))) {
            throw Problem.REFUSED.because(
                    "CA " + authority.name() + ", or one above it, is revoked. Issue from another CA.");
        }
    }

    private CertificateRepository.Row row(String ca, String serial) {
        return table.find(ca, serial)
                .orElseThrow(() -> Problem.NOT_FOUND.because(
                        "CA " + ca + " has issued no certificate with serial " + serial + ". See 'coseal cert list'."));
    }

    private static String serialOf(ToBeSigned.Cert draft) {
        return Serials.hex(draft.tbs().getSerialNumber().getValue());
    }

    private static CosealException underWay() {
        return Problem.BUSY.because("another request with this idempotency key has just failed. Try again.");
    }
}
