package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.springframework.stereotype.Component;

/** Records revocations, and those from before a CA moved here. */
@Component
public record RevocationService(
        CaRegistry cas, CertificateRegistry issued, CertificateRepository repository, Clock clock) {

    public CaApi.Detail revoke(String ca, String serial, RevocationReason reason, Principal principal) {
        CaApi.Authority authority = cas.serving(ca, principal).authority();
        // What an adopted CA issued before it moved here is not on record.
        if (principal.administrator()
                && authority.charter().unverified(Proposal.class).act() instanceof Act.AdoptCa) {
            inherit(
                    authority,
                    List.of(new CertificateRepository.Revoked(Serials.parse(serial), clock.instant(), reason)));
        }
        CaApi.Detail target = issued.get(ca, serial);
        if (target.summary().profile().equals(IssuanceService.CA_PROFILE)) {
            principal.requireAdministrator("revoke a CA's certificate");
        }
        if (target.certificate().filter(authority.chain()::contains).isPresent()) {
            throw Problem.REFUSED.because(
                    "this is the root's own certificate, which a CRL cannot withdraw. Remove it from the trust stores.");
        }
        repository.revoke(ca, target.summary().serial(), reason);
        return issued.get(ca, serial);
    }

    /** Takes over the entries of a CRL from before the move, and numbers later CRLs above it. */
    public void takeOver(String ca, Bytes encoded, Principal principal) {
        principal.requireAdministrator("bring in a CRL");
        CaApi.Authority authority = cas.current(ca).authority();
        TBSCertList crl = Certificates.readCrl(encoded.toArray(), authority.certificate())
                .toASN1Structure()
                .getTBSCertList();
        List<CertificateRepository.Revoked> entries = Arrays.stream(crl.getRevokedCertificates())
                .map(entry -> new CertificateRepository.Revoked(
                        entry.getUserCertificate().getValue(),
                        entry.getRevocationDate().getDate().toInstant(),
                        Der.extension(entry.getExtensions(), Extension.reasonCode, CRLReason::getInstance)
                                .map(reason -> RevocationReason.ofCode(
                                        reason.getValue().intValue()))
                                .orElse(RevocationReason.UNSPECIFIED)))
                .toList();
        BigInteger number = Der.extension(crl.getExtensions(), Extension.cRLNumber, CRLNumber::getInstance)
                .map(CRLNumber::getCRLNumber)
                .orElse(BigInteger.ZERO);
        if (number.bitLength() > Long.SIZE - 2) {
            throw Problem.INVALID.because("the CRL's number is over 2^62, and cannot be continued");
        }
        if (entries.stream().anyMatch(entry -> Serials.hex(entry.serial()).length() > 2 * 21)) {
            throw Problem.INVALID.because("a serial in the CRL has over 21 octets, so no CA can have issued it");
        }
        inherit(authority, entries);
        cas.repository().continueAfter(ca, number.longValue());
    }

    private void inherit(CaApi.Authority authority, List<CertificateRepository.Revoked> entries) {
        repository.inherit(
                authority.name(), entries, authority.certificate().getNotAfter().toInstant());
    }
}
