package io.coseal.signer.x509;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import java.io.IOException;
import java.time.Instant;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.Test;

class CertificatesTest {
    @Test
    void aCaCertificateIsUsableOnlyWhileItIsValid() throws IOException {
        Certificates.requireUsableCa(validFromDay(0), Instant.now());

        X509CertificateHolder early = validFromDay(1);
        X509CertificateHolder expired = validFromDay(-100);
        assertThatThrownBy(() -> Certificates.requireUsableCa(early, Instant.now()))
                .hasMessageContaining("not valid until");
        assertThatThrownBy(() -> Certificates.requireUsableCa(expired, Instant.now()))
                .hasMessageContaining("expired");
    }

    private static X509CertificateHolder validFromDay(int day) throws IOException {
        byte[] toBeSigned = new Draft(Algorithm.ML_DSA_44)
                .days(day, day + 30)
                .without(Extension.keyUsage)
                .with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        return new X509CertificateHolder(
                Certificates.join(Bytes.of(toBeSigned), Algorithm.ML_DSA_44.identifier(), Bytes.random(8))
                        .toArray());
    }
}
