package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.x509.Certificates;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.RevocationReason;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPReqBuilder;
import org.bouncycastle.cert.ocsp.OCSPResp;
import org.bouncycastle.cert.ocsp.RevokedStatus;
import org.bouncycastle.cert.ocsp.UnknownStatus;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OcspResponderTest {
    private TestCa ca;

    @BeforeEach
    void create(@TempDir Path folder) {
        ca = new TestCa(folder);
    }

    @AfterEach
    void close() {
        ca.close();
    }

    @Test
    void itTellsGoodRevokedAndUnknownApart() throws Exception {
        X509CertificateHolder leaf = ca.issue("a.example.com");
        ca.renewals.renewDue();

        assertThat(statusOf("web", leaf.getSerialNumber())).isEqualTo(CertificateStatus.GOOD);
        assertThat(statusOf("web", BigInteger.TEN)).isInstanceOf(UnknownStatus.class);
        ca.revoke(leaf, RevocationReason.SUPERSEDED);
        ca.revoke(leaf, RevocationReason.KEY_COMPROMISE);
        ca.revoke(leaf, RevocationReason.AFFILIATION_CHANGED);
        assertThat(((RevokedStatus) statusOf("web", leaf.getSerialNumber())).getRevocationReason())
                .isEqualTo(CRLReason.keyCompromise);
    }

    @Test
    void theResponderIsRenewedAtHalfItsLifeAndNeverUsedPastItsEnd() throws Exception {
        ca.renewals.renewDue();
        X509CertificateHolder first = responderAt("web");

        ca.clock.advance(Duration.ofDays(3));
        ca.renewals.renewDue();
        assertThat(responderAt("web")).isEqualTo(first);
        ca.clock.advance(Duration.ofDays(1));
        ca.renewals.renewDue();
        assertThat(responderAt("web")).isNotEqualTo(first);
        ca.clock.advance(Duration.ofDays(7));
        assertThat(ask("web", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.TRY_LATER);
    }

    @Test
    void aRevokedResponderIsReplaced() throws Exception {
        ca.renewals.renewDue();
        X509CertificateHolder first = responderAt("web");

        ca.revoke(first, RevocationReason.KEY_COMPROMISE);
        ca.renewals.renewDue();

        assertThat(responderAt("web")).isNotEqualTo(first);
    }

    @Test
    void aFailedRenewalIsTriedAgainAfterHalfAMinute() throws Exception {
        ca.key.fault = LocalKeySigner.Fault.REFUSES;
        ca.renewals.renewDue();
        ca.key.fault = LocalKeySigner.Fault.NONE;

        ca.renewals.renewDue();
        assertThat(ask("web", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.TRY_LATER);
        ca.clock.advance(Duration.ofSeconds(31));
        ca.renewals.renewDue();
        assertThat(ask("web", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.SUCCESSFUL);
    }

    @Test
    void eachGenerationAnswersAtItsOwnAddressWithItsOwnResponder() throws Exception {
        ca.addGeneration(2, Algorithm.ML_DSA_44);
        ca.renewals.renewDue();

        for (String address : List.of("web", "web~2")) {
            assertThat(Certificates.isIssuedBy(
                            responderAt(address), ca.cas.at(address).certificate()))
                    .isTrue();
        }
        assertThat(ask("web~2", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.UNAUTHORIZED);
    }

    private CertificateStatus statusOf(String address, BigInteger serial) throws Exception {
        return ((BasicOCSPResp) ask(address, address, serial).getResponseObject()).getResponses()[0].getCertStatus();
    }

    private X509CertificateHolder responderAt(String address) throws Exception {
        return ((BasicOCSPResp) ask(address, address, BigInteger.TEN).getResponseObject()).getCerts()[0];
    }

    private OCSPResp ask(String address, String issuer, BigInteger serial) throws Exception {
        CertificateID id = new CertificateID(
                new BcDigestCalculatorProvider().get(CertificateID.HASH_SHA1),
                ca.cas.at(issuer).certificate(),
                serial);
        return new OCSPResp(ca.ocsp.answer(
                address, new OCSPReqBuilder().addRequest(id).build().getEncoded()));
    }
}
