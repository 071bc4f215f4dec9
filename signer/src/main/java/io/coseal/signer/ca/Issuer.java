package io.coseal.signer.ca;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.mpc.policy.Der;
import io.coseal.mpc.policy.ToBeSigned;
import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.nodes.Coordinator;
import io.coseal.signer.store.CertificateTable;
import io.coseal.signer.x509.Applicant;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.Drafter;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.signer.x509.Requests;
import io.coseal.wire.Act;
import io.coseal.wire.Algorithm;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Json;
import io.coseal.wire.KeyRecord;
import io.coseal.wire.Problem;
import io.coseal.wire.Serials;
import io.coseal.wire.Signed;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;

/** Issues certificates. Each is on record before the nodes see it, and complete before the caller does. */
public final class Issuer {
    private final Authorities authorities;
    private final CertificateTable table;
    private final Coordinator coordinator;
    private final Supplier<Profiles> profiles;
    private final String serviceUrl;

    public Issuer(
            Authorities authorities,
            CertificateTable table,
            Coordinator coordinator,
            Supplier<Profiles> profiles,
            String serviceUrl) {
        this.authorities = authorities;
        this.table = table;
        this.coordinator = coordinator;
        this.profiles = profiles;
        this.serviceUrl = serviceUrl;
    }

    /** @param retryKey the same key with the same order gives the same certificate */
    public CaApi.Detail issue(String ca, CaApi.IssueOrder order, Optional<String> retryKey) {
        CaApi.Authority authority = authorities.get(ca);
        Bytes request = Requests.extract(order.request().getBytes(UTF_8));
        Optional<CertificateTable.Retry> retry = retryKey.map(key -> new CertificateTable.Retry(
                key,
                Bytes.digestOf(Json.bytes(new CaApi.IssueOrder(request.toString(), order.profile(), order.days())))));
        Optional<CaApi.Detail> earlier = retry.flatMap(same -> resume(authority, same));
        if (earlier.isPresent()) {
            return earlier.get();
        }
        Applicant applicant = Requests.read(request.toArray());
        Profile profile =
                profiles.get().named(order.profile().orElse(applicant.namesAHost() ? "tls-server" : "tls-client"));
        if (profile.kind() == Profile.Kind.CA) {
            throw Problem.REFUSED.because(
                    "a CA certificate needs the administrators' approval. Use 'coseal ca certify'.");
        }
        return issue(authority, applicant, profile.lasting(order.days().orElse(profile.days())), retry);
    }

    CaApi.Detail issue(
            CaApi.Authority authority, Applicant applicant, Profile profile, Optional<CertificateTable.Retry> retry) {
        requireNotRevoked(authority);
        Algorithm algorithm = authorities.keyOf(authority).spec().algorithm();
        ToBeSigned.Cert draft = new Drafter(authority.name(), algorithm, authority.certificates(), serviceUrl)
                .draft(applicant, profile);
        if (table.add(authority.name(), draft, profile.name(), retry)) {
            return finish(authority, serialOf(draft), Optional.empty());
        }
        return retry.flatMap(same -> resume(authority, same)).orElseThrow(Issuer::underWay);
    }

    /** Signs what the administrators approved, and records it if a CA of this service is concerned. */
    public Bytes signApproved(Signed approval, KeyRecord key, Act.SignForCa act) {
        Optional<CaApi.Authority> subject = act.newCa().map(authorities::reserve);
        Optional<CaApi.Authority> issuer = authorities.ofKey(key.name());
        if (issuer.isEmpty() || !(ToBeSigned.parse(act.toBeSigned().toArray()) instanceof ToBeSigned.Cert draft)) {
            return coordinator.sign(coordinator.order(key, act.toBeSigned().toArray(), Optional.of(approval)));
        }
        requireNotRevoked(issuer.get());
        String ca = issuer.get().name();
        if (!table.add(ca, draft, "ca", Optional.empty())
                && !(table.resume(ca, serialOf(draft))
                        && row(ca, serialOf(draft)).toBeSigned().equals(act.toBeSigned()))) {
            throw Problem.CONFLICT.because("CA " + ca + " has used serial " + serialOf(draft) + " before");
        }
        Bytes certificate = finish(issuer.get(), serialOf(draft), Optional.of(approval))
                .certificate()
                .orElseThrow();
        X509CertificateHolder signed = Certificates.read(certificate.toArray()).get(0);
        subject.ifPresent(child -> authorities.install(
                child.name(),
                child.name().equals(ca)
                        ? List.of(signed)
                        : Stream.concat(Stream.of(signed), issuer.get().certificates().stream())
                                .toList()));
        return Bytes.of(signed.getSignature());
    }

    public CaApi.Detail show(String ca, String serial) {
        CaApi.Authority authority = authorities.get(ca);
        CertificateTable.Row row = row(ca, Serials.hex(Serials.parse(serial)));
        Algorithm algorithm = authorities.keyOf(authority).spec().algorithm();
        return new CaApi.Detail(
                row.summary(),
                row.signature()
                        .map(signature ->
                                Certificates.join(Der.parse(row.toBeSigned().toArray()), algorithm, signature)));
    }

    public CaApi.Detail revoke(String ca, String serial, RevocationReason reason) {
        CaApi.Detail target = show(ca, serial);
        if (target.certificate().filter(authorities.get(ca).chain()::contains).isPresent()) {
            throw Problem.REFUSED.because(
                    "this is the root's own certificate, which a CRL cannot withdraw. Remove it from the trust stores.");
        }
        table.revoke(ca, target.summary().serial(), reason);
        return show(ca, serial);
    }

    private Optional<CaApi.Detail> resume(CaApi.Authority authority, CertificateTable.Retry retry) {
        return table.findRetry(authority.name(), retry.key()).map(row -> {
            if (!row.requestDigest().equals(Optional.of(retry.digest()))) {
                throw Problem.CONFLICT.because("this idempotency key was used for another request. Choose a new one.");
            }
            if (row.signature().isEmpty()
                    && !table.resume(authority.name(), row.summary().serial())) {
                throw underWay();
            }
            return finish(authority, row.summary().serial(), Optional.empty());
        });
    }

    private CaApi.Detail finish(CaApi.Authority authority, String serial, Optional<Signed> approval) {
        CertificateTable.Row row = row(authority.name(), serial);
        if (row.signature().isEmpty()) {
            AtomicBoolean mayExist = new AtomicBoolean();
            Bytes signature;
            try {
                signature = coordinator.sign(
                        coordinator.order(
                                authorities.keyOf(authority), row.toBeSigned().toArray(), approval),
                        () -> mayExist.set(true));
            } catch (CosealException e) {
                if (!mayExist.get()) {
                    table.discard(authority.name(), serial);
                }
                throw e;
            }
            table.complete(authority.name(), serial, signature);
        }
        return show(authority.name(), serial);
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

    private CertificateTable.Row row(String ca, String serial) {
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
