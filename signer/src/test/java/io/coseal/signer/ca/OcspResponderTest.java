package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.signer.store.RevocationRepository;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Revocation;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import java.math.BigInteger;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.ocsp.OCSPObjectIdentifiers;
import org.bouncycastle.asn1.x509.CRLReason;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.ocsp.BasicOCSPResp;
import org.bouncycastle.cert.ocsp.CertificateID;
import org.bouncycastle.cert.ocsp.CertificateStatus;
import org.bouncycastle.cert.ocsp.OCSPReqBuilder;
import org.bouncycastle.cert.ocsp.OCSPResp;
import org.bouncycastle.cert.ocsp.RevokedStatus;
import org.bouncycastle.cert.ocsp.UnknownStatus;
import org.bouncycastle.operator.bc.BcDigestCalculatorProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OcspResponderTest extends WithTestCa {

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

    @Test
    void anAnswerWithNoNonceIsSignedOnceForHalfOfItsLife() throws Exception {
        ca.renewals.renewDue();
        byte[] request = request("web", BigInteger.TEN).build().getEncoded();
        OcspAnswer first = ca.ocsp.answer("web", request);
        ca.clock.advance(Duration.ofMinutes(29));
        ca.renewals.renewDue();
        assertThat(ca.ocsp.answer("web", request)).isSameAs(first);
        assertThat(ca.ocsp.answer("other", request)).isSameAs(OcspAnswer.UNAUTHORIZED);

        ca.clock.advance(Duration.ofMinutes(1));
        OcspAnswer second = ca.ocsp.answer("web", request);
        assertThat(second.validity().orElseThrow().start()).isEqualTo(ca.clock.instant());

        ca.clock.advance(Duration.ofMinutes(-20));
        assertThat(ca.ocsp.answer("web", request).validity().orElseThrow().start())
                .isEqualTo(ca.clock.instant());

        ca.record.caughtUp = false;
        assertThat(ca.ocsp.answer("web", request)).isSameAs(OcspAnswer.TRY_LATER);
    }

    @Test
    void aCachedAnswerEndsWithWhateverAnotherReplicaWritesOfItsSerial() throws Exception {
        BigInteger serial = ca.issue("a.example.com").getSerialNumber();
        ca.renewals.renewDue();
        ca.database.write("UPDATE certificate SET authority = 'hidden' WHERE serial = ?", Serials.hex(serial));
        assertThat(statusOf("web", serial)).isInstanceOf(UnknownStatus.class);

        ca.database.write("UPDATE certificate SET authority = 'web'");
        assertThat(statusOf("web", serial)).isEqualTo(CertificateStatus.GOOD);

        new RevocationRepository(ca.database)
                .add(
                        ca.cas.current("web"),
                        List.of(new Revocation(Serials.hex(serial), ca.clock.instant(), RevocationReason.SUPERSEDED)));
        assertThat(statusOf("web", serial)).isInstanceOf(RevokedStatus.class);
    }

    @ParameterizedTest
    @CsvSource({
        "0, true, 1",
        "1, true, 0",
        "32, true, 0",
        "128, true, 0",
        "129, true, 1",
        "0, false, 1",
        "16, false, 0",
        "129, false, 1"
    })
    void aNonceHas1To128OctetsAndIsNeverAnsweredFromTheCache(int length, boolean wrapped, int status) throws Exception {
        ca.renewals.renewDue();
        byte[] value = wrapped ? Der.encode(new DEROctetString(new byte[length])) : new byte[length];
        Extension nonce = new Extension(OCSPObjectIdentifiers.id_pkix_ocsp_nonce, false, value);
        byte[] request = request("web", BigInteger.TEN)
                .setRequestExtensions(new Extensions(nonce))
                .build()
                .getEncoded();
        OcspAnswer answer = ca.ocsp.answer("web", request);

        OCSPResp response = new OCSPResp(answer.der());
        assertThat(response.getStatus()).isEqualTo(status);
        if (status == OCSPResp.SUCCESSFUL) {
            assertThat(((BasicOCSPResp) response.getResponseObject()).getExtension(nonce.getExtnId()))
                    .isEqualTo(nonce);
            assertThat(ca.ocsp.answer("web", request)).isNotSameAs(answer);
        }
    }

    @Test
    void everyFailureIsAnOcspResponse() throws Exception {
        ca.renewals.renewDue();
        assertThat(ask("no such name!", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.UNAUTHORIZED);
        byte[] request = request("web", BigInteger.TEN).build().getEncoded();

        ca.database.write("UPDATE ca_generation SET chain = 'damaged'");
        assertThat(ca.ocsp.answer("web", request)).isSameAs(OcspAnswer.INTERNAL_ERROR);

        ca.database.close();
        assertThat(ca.ocsp.answer("web", request)).isSameAs(OcspAnswer.TRY_LATER);
    }

    @Test
    void aResponderFromAClockThatWasAheadIsReplaced() throws Exception {
        ca.clock.advance(Duration.ofDays(2));
        ca.renewals.renewDue();
        X509CertificateHolder early = responderAt("web");
        ca.clock.advance(Duration.ofDays(-2));
        assertThat(ask("web", "web", BigInteger.TEN).getStatus()).isEqualTo(OCSPResp.TRY_LATER);

        ca.renewals.renewDue();
        assertThat(responderAt("web").getNotBefore()).isBefore(early.getNotBefore());
    }

    @Test
    void aTypoInTheProfilesStopsNeitherOcspNorIssuing() throws Exception {
        Files.writeString(ca.profilesFile, "{ typo");
        ca.renewals.renewDue();

        assertThat(statusOf("web", ca.issue("a.example.com").getSerialNumber())).isEqualTo(CertificateStatus.GOOD);
    }

    private CertificateStatus statusOf(String address, BigInteger serial) throws Exception {
        return ((BasicOCSPResp) ask(address, address, serial).getResponseObject()).getResponses()[0].getCertStatus();
    }

    private X509CertificateHolder responderAt(String address) throws Exception {
        return ((BasicOCSPResp) ask(address, address, BigInteger.TEN).getResponseObject()).getCerts()[0];
    }

    private OCSPResp ask(String address, String issuer, BigInteger serial) throws Exception {
        return new OCSPResp(ca.ocsp
                .answer(address, request(issuer, serial).build().getEncoded())
                .der());
    }

    private OCSPReqBuilder request(String issuer, BigInteger serial) throws Exception {
        return new OCSPReqBuilder()
                .addRequest(new CertificateID(
                        new BcDigestCalculatorProvider().get(CertificateID.HASH_SHA1),
                        ca.cas.at(issuer).certificate(),
                        serial));
    }
}
