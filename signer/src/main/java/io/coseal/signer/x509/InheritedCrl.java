package io.coseal.signer.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.x509.CrlNumbers;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.TBSCertList;
import org.bouncycastle.cert.X509CertificateHolder;

/** The last CRL from before a CA moved here. Reading it makes every check, so that taking it over cannot fail halfway. */
public record InheritedCrl(BigInteger number, List<Revocation> entries) {
    public static InheritedCrl read(Bytes file, X509CertificateHolder issuer) {
        try {
            TBSCertList crl = Certificates.readCrl(file.toArray(), issuer)
                    .toASN1Structure()
                    .getTBSCertList();
            BigInteger number = Der.extension(crl.getExtensions(), Extension.cRLNumber, CRLNumber::getInstance)
                    .map(CRLNumber::getCRLNumber)
                    .orElse(BigInteger.ZERO);
            if (number.compareTo(CrlNumbers.HIGHEST_ADOPTED) > 0) {
                throw Problem.INVALID.because(
                        "the CRL's number leaves no room for later ones in 20 octets, and cannot be continued");
            }
            List<TBSCertList.CRLEntry> entries = List.of(crl.getRevokedCertificates());
            if (entries.stream()
                    .anyMatch(entry ->
                            Serials.hex(entry.getUserCertificate().getValue()).length() > 2 * 21)) {
                throw Problem.INVALID.because("a serial in the CRL has over 21 octets, so no CA can have issued it");
            }
            return new InheritedCrl(number, entries.stream().map(Revocation::of).toList());
        } catch (CosealException e) {
            throw e;
        } catch (RuntimeException e) {
            throw Problem.INVALID.because("the CRL is malformed inside. Have the old CA make another.", e);
        }
    }
}
