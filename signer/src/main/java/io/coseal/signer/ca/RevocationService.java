package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository.Row;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.signer.x509.InheritedCrl;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.springframework.stereotype.Component;

/** Revokes certificates, and takes over the revocations from before a CA moved here. */
@Component
public record RevocationService(
        CaRegistry cas,
        CertificateRegistry issued,
        RevocationRepository repository,
        SettingRepository settings,
        CrlInterlock interlock,
        Proposals proposals,
        Clock clock) {

    /** Where a revocation goes that needs the administrators' quorum. */
    @FunctionalInterface
    public interface Proposals {
        /** Gives the id of an open proposal of this act, having filed one if there was none. */
        String file(KeyRecord key, Act act);
    }

    /** @param order the principal's signed {@link Statement.RevocationOrder} */
    public CaApi.Revoked revoke(
            String ca, String serial, RevocationRequest request, Principal principal, Optional<Signed> order) {
        CaGeneration current = cas.serving(ca, principal);
        String hex = Serials.canonical(serial);
        Optional<Row> row = rowToRevoke(current, hex, principal);
        row.ifPresent(found -> requireMayRevoke(found, current, request, principal));
        String key = row.map(Row::key).orElse(current.key());
        List<Signed> receipts = store(
                ca,
                key,
                hex,
                request,
                entry -> cas.record()
                        .revoke(
                                new Fact.Revocations(
                                        key, List.of(entry), Optional.of(principal.name()), Optional.empty()),
                                order));
        CaApi.Detail detail = issued.get(ca, hex);
        return new CaApi.Revoked(detail.summary(), detail.certificate(), detail.toBeSigned(), receipts);
    }

    /** Checks every serial before it stores any. Gives the nodes' receipts. */
    public List<Signed> revokeAll(
            String ca, CaApi.RevokeAllOrder wanted, RevocationRequest request, Principal principal) {
        CaGeneration current = cas.serving(ca, principal);
        List<List<String>> batches = CaApi.RevokeAllOrder.batchesOf(wanted.serials());
        if (wanted.orders().filter(orders -> orders.size() != batches.size()).isPresent()) {
            throw Problem.INVALID.because("each thousand serials need one order");
        }
        for (String serial : batches.stream().flatMap(List::stream).toList()) {
            Optional<Row> row = rowToRevoke(current, serial, principal);
            if (row.filter(found -> found.summary().isForCa()).isPresent()) {
                throw Problem.INVALID.because(
                        "certificate " + serial + " is a CA's. Revoke it by itself, with --serial.");
            }
            row.ifPresent(found -> requireMayRevoke(found, current, request, principal));
            request.applyTo(serial, repository.find(ca, serial), clock.instant());
        }
        List<Signed> receipts = new ArrayList<>();
        for (int i = 0; i < batches.size(); i++) {
            int batch = i;
            List<Revocation> entries = batches.get(i).stream()
                    .map(serial -> request.applyTo(serial, repository.find(ca, serial), clock.instant()))
                    .toList();
            Fact.Revocations fact =
                    new Fact.Revocations(current.key(), entries, Optional.of(principal.name()), Optional.empty());
            receipts.addAll(interlock.revoking(
                    ca, () -> cas.record().revokeAll(fact, wanted.orders().map(orders -> orders.get(batch)))));
        }
        return receipts;
    }

    /** @param approval of an {@link Act.RevokeCa} */
    public void revokeApproved(String key, Approval approval) {
        Act.RevokeCa act = (Act.RevokeCa) approval.act();
        CaGeneration issuer = cas.withKey(key)
                .orElseThrow(() -> Problem.INVALID.because("key " + key + " belongs to no CA of this service"));
        String serial = ToBeSigned.Cert.onRecord(act.toBeSigned()).serial();
        Row row = issued.row(issuer.ca(), serial);
        if (!row.toBeSigned().equals(act.toBeSigned())) {
            throw Problem.INVALID.because("CA " + issuer.ca() + " did not issue the certificate in the proposal");
        }
        requireNotOwn(row, issuer);
        store(
                issuer.ca(),
                key,
                serial,
                RevocationRequest.of(act.reason()),
                entry -> cas.record()
                        .revoke(
                                new Fact.Revocations(key, List.of(entry), Optional.empty(), Optional.of(approval)),
                                Optional.empty()));
    }

    /** Takes over the entries of a CRL from before the move, and numbers later CRLs above it. */
    public void takeOver(CaGeneration issuer, InheritedCrl crl) {
        requireNoCaInUse(issuer.ca(), crl.entries());
        repository.database().durably(() -> {
            repository.add(issuer, crl.entries());
            cas.repository().continueAfter(issuer.ca(), crl.number());
            return crl;
        });
    }

    /** The nodes would refuse such an entry without the quorum, and then every CRL that lists it. */
    private void requireNoCaInUse(String ca, List<Revocation> entries) {
        Set<String> inUse = Set.copyOf(issued.repository().unrevokedCaSerials(ca));
        for (Revocation entry : entries) {
            if (inUse.contains(entry.serial())) {
                throw Problem.REFUSED.because(
                        "the CRL lists " + entry.serial()
                                + ", which is a CA's certificate that was issued here. Revoke that with 'coseal revoke' first.");
            }
        }
    }

    /** A repeat stores nothing new, but still makes sure that the nodes have it. */
    private List<Signed> store(
            String ca, String key, String serial, RevocationRequest request, Function<Revocation, List<Signed>> anew) {
        return interlock.revoking(ca, () -> {
            Optional<Revocation> before = repository.find(ca, serial);
            Revocation wanted = request.applyTo(serial, before, clock.instant());
            return before.filter(stored -> stored.fulfils(wanted))
                    .map(stored -> cas.record().confirm(key, stored))
                    .orElseGet(() -> anew.apply(wanted));
        });
    }

    /** What an adopted CA issued before it moved here may not be on record. */
    private Optional<Row> rowToRevoke(CaGeneration current, String serial, Principal principal) {
        Optional<Row> row = issued.repository().find(current.ca(), serial);
        return row.isPresent() || (principal.administrator() && cas.wasAdopted(current.ca()))
                ? row
                : Optional.of(issued.row(current.ca(), serial));
    }

    private void requireMayRevoke(Row row, CaGeneration current, RevocationRequest request, Principal principal) {
        principal
                .credential()
                .ifPresent(
                        credential -> credential.requireMayRevoke(row.summary().caller(), request.reason()));
        if (!row.summary().isForCa()) {
            return;
        }
        principal.requireAdministrator("revoke a CA's certificate");
        requireNotOwn(row, current);
        Act act = new Act.RevokeCa(row.toBeSigned(), request.reason());
        if (settings.needsQuorumToRevokeCas() && row.summary().revokedAt().isEmpty()) {
            String id = proposals.file(cas.signers().signerOf(row.key()).key(), act);
            throw Problem.WAITING.because("revoking a CA's certificate needs the administrators' quorum, so proposal "
                    + id + " has been filed. They run 'coseal approval approve " + id + "'.");
        }
    }

    private static void requireNotOwn(Row row, CaGeneration issuer) {
        if (row.signature()
                .map(signature -> Certificates.signed(row.toBeSigned(), signature))
                .filter(issuer.authority().chain()::contains)
                .isPresent()) {
            throw Problem.REFUSED.because(
                    "this is the root's own certificate, which a CRL cannot withdraw. Remove it from the trust stores.");
        }
    }
}
