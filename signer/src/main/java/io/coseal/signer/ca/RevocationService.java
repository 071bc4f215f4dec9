package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.store.CaGeneration;
import io.coseal.signer.store.CertificateRepository.Row;
import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.store.SettingRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Approval;
import io.coseal.wire.statement.Fact;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import io.coseal.wire.x509.ToBeSigned;
import java.math.BigInteger;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;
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
            String ca, String serial, RevocationReason reason, Principal principal, Optional<Signed> order) {
        CaGeneration current = cas.serving(ca, principal);
        String hex = Serials.canonical(serial);
        // What an adopted CA issued before it moved here is not on record.
        boolean anySerial = principal.administrator()
                && current.authority().charter().unverified(Proposal.class).act() instanceof Act.AdoptCa;
        Optional<Row> row = anySerial ? issued.repository().find(ca, hex) : Optional.of(issued.row(ca, hex));
        row.ifPresent(found -> requireMayRevoke(found, current, reason, principal));
        String key = row.map(Row::key).orElse(current.key());
        List<Signed> receipts = store(
                ca,
                key,
                hex,
                reason,
                entry -> cas.record()
                        .revoke(
                                new Fact.Revocations(
                                        key, List.of(entry), Optional.of(principal.name()), Optional.empty()),
                                order));
        CaApi.Detail detail = issued.get(ca, hex);
        return new CaApi.Revoked(detail.summary(), detail.certificate(), detail.toBeSigned(), receipts);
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
                act.reason(),
                entry -> cas.record()
                        .revoke(
                                new Fact.Revocations(key, List.of(entry), Optional.empty(), Optional.of(approval)),
                                Optional.empty()));
    }

    /** Takes over the entries of a CRL from before the move, and numbers later CRLs above it. */
    public void takeOver(String ca, Bytes encoded, Principal principal) {
        principal.requireAdministrator("bring in a CRL");
        CaGeneration issuer = cas.current(ca);
        TBSCertList crl = Certificates.readCrl(encoded.toArray(), issuer.certificate())
                .toASN1Structure()
                .getTBSCertList();
        BigInteger number = Der.extension(crl.getExtensions(), Extension.cRLNumber, CRLNumber::getInstance)
                .map(CRLNumber::getCRLNumber)
                .orElse(BigInteger.ZERO);
        if (number.bitLength() > Long.SIZE - 2) {
            throw Problem.INVALID.because("the CRL's number is over 2^62, and cannot be continued");
        }
        List<TBSCertList.CRLEntry> entries = List.of(crl.getRevokedCertificates());
        if (entries.stream()
                .anyMatch(entry ->
                        Serials.hex(entry.getUserCertificate().getValue()).length() > 2 * 21)) {
            throw Problem.INVALID.because("a serial in the CRL has over 21 octets, so no CA can have issued it");
        }
        List<Revocation> revoked = entries.stream().map(Revocation::of).toList();
        requireNoCaInUse(ca, revoked);
        repository.add(issuer, revoked);
        cas.repository().continueAfter(ca, number.longValue());
        cas.record().handOver();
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
            String ca, String key, String serial, RevocationReason reason, Function<Revocation, List<Signed>> anew) {
        return interlock.revoking(ca, () -> {
            Revocation wanted = new Revocation(serial, clock.instant(), reason);
            return repository
                    .find(ca, serial)
                    .filter(stored -> stored.covers(wanted))
                    .map(stored -> cas.record().confirm(key, stored))
                    .orElseGet(() -> anew.apply(wanted));
        });
    }

    private void requireMayRevoke(Row row, CaGeneration current, RevocationReason reason, Principal principal) {
        principal
                .credential()
                .ifPresent(
                        credential -> credential.requireMayRevoke(row.summary().caller()));
        if (!row.summary().isForCa()) {
            return;
        }
        principal.requireAdministrator("revoke a CA's certificate");
        requireNotOwn(row, current);
        if (settings.needsQuorumToRevokeCas() && row.summary().revokedAt().isEmpty()) {
            String id =
                    proposals.file(cas.signers().signerOf(row.key()).key(), new Act.RevokeCa(row.toBeSigned(), reason));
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
