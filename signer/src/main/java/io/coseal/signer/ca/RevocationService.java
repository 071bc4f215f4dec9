package io.coseal.signer.ca;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.api.RevocationReason;
import io.coseal.signer.store.CaRepository;
import io.coseal.signer.store.CertificateRepository;
import io.coseal.signer.store.Database;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.Proposal;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;

/** What a CA revoked before it moved here, which must stay revoked. */
public final class RevocationService {
    private final CaRegistry authorities;
    private final CaRepository table;
    private final CertificateRepository certificates;

    public RevocationService(CaRegistry authorities, Database database) {
        this.authorities = authorities;
        table = new CaRepository(database);
        certificates = new CertificateRepository(database);
    }

    /** Takes over a CRL's entries, and numbers later CRLs above it. */
    public void takeOver(String ca, Bytes encoded) {
        CaApi.Authority authority = authorities.get(ca);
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
        certificates.inherit(ca, entries, authority.certificate().getNotAfter().toInstant());
        table.continueAfter(ca, number.longValue());
    }

    /** For a certificate that is not on record, since it was issued before the move. Other CAs have none. */
    public void revokeIfUnknown(String ca, String serial, RevocationReason reason) {
        CaApi.Authority authority = authorities.get(ca);
        if (authority.charter().unverified(Proposal.class).act() instanceof Act.AdoptCa) {
            certificates.inherit(
                    ca,
                    List.of(new CertificateRepository.Revoked(Serials.parse(serial), Instant.now(), reason)),
                    authority.certificate().getNotAfter().toInstant());
        }
    }
}
