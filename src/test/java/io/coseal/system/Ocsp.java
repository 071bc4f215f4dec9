package io.coseal.system;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.math.BigInteger;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPReqBuilder;
import org.bouncycastle.cert.ocsp.OCSPResp;
import org.bouncycastle.cert.ocsp.RevokedStatus;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;

/** A relying party's question about one serial, with no nonce. */
record Ocsp(X509CertificateHolder issuer, String serial) {
    byte[] request() {
        return assertDoesNotThrow(() -> new OCSPReqBuilder()
                .addRequest(new CertificateID(
                        new BcDigestCalculatorProvider().get(CertificateID.HASH_SHA1),
                        issuer,
                        new BigInteger(serial, 16)))
                .build()
                .getEncoded());
    }

    HttpRequest.Builder postTo(String url) {
        return HttpRequest.newBuilder(URI.create(url))
                .timeout(Duration.ofSeconds(30))
                .POST(HttpRequest.BodyPublishers.ofByteArray(request()));
    }

    /** "good", "revoked", "unknown", or "error" and its number. */
    static String statusIn(byte[] der) {
        return assertDoesNotThrow(() -> {
            OCSPResp response = new OCSPResp(der);
            if (response.getStatus() != OCSPResp.SUCCESSFUL) {
                return "error " + response.getStatus();
            }
            CertificateStatus status = ((BasicOCSPResp) response.getResponseObject()).getResponses()[0].getCertStatus();
            return status == CertificateStatus.GOOD ? "good" : status instanceof RevokedStatus ? "revoked" : "unknown";
        });
    }
}
