package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.api.CaApi;
import io.coseal.signer.approval.CaAdopter;
import io.coseal.signer.x509.CertificateBuilder;
import io.coseal.signer.x509.Certificates;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.RevocationReason;
import io.coseal.wire.x509.Serials;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Date;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.x509.CRLDistPoint;
import org.bouncycastle.asn1.x509.V2TBSCertListGenerator;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IssuanceServiceTest extends WithTestCa {
    private static final IssuanceRequest REPEATABLE =
            TestCa.request("a.example.com", Optional.empty(), Optional.of("order 1"));

    @Test
    void aCertificateIsDatedByTheClockAndExpiresByIt() {
        ca.clock.advance(Duration.ofDays(1000));
        X509CertificateHolder leaf = ca.issue("a.example.com");

        assertThat(Certificates.isIssuedBy(leaf, ca.cas.current("web").certificate()))
                .isTrue();
        assertThat(leaf.getNotBefore()).isEqualTo(Date.from(ca.clock.instant().minusSeconds(60)));
        assertThat(ca.withStatus(CaApi.Status.EXPIRED)).isEmpty();
        ca.clock.advance(Duration.ofDays(90));
        assertThat(ca.withStatus(CaApi.Status.EXPIRED))
                .extracting(CaApi.Summary::subject)
                .containsExactly("CN=a.example.com");
        ca.clock.advance(Duration.ofDays(7305));
        assertThatThrownBy(() -> ca.issue("a.example.com")).hasMessageContaining("the chain of CA web expired");
    }

    @Test
    void anIdempotencyKeyBelongsToOnePrincipalAndOneRequest() {
        CaApi.Detail first = ca.issuance.issue(REPEATABLE, TestCa.REQUESTER);
        int signatures = ca.key.signatures;

        assertThat(ca.issuance.issue(REPEATABLE, TestCa.REQUESTER)).isEqualTo(first);
        assertThat(ca.key.signatures).isEqualTo(signatures);
        assertThat(ca.issuance.issue(REPEATABLE, TestCa.ADMINISTRATOR).certificate())
                .isNotEqualTo(first.certificate());
        IssuanceRequest other = TestCa.request("b.example.com", Optional.empty(), REPEATABLE.idempotencyKey());
        assertThatThrownBy(() -> ca.issuance.issue(other, TestCa.REQUESTER))
                .hasMessageContainingAll(
                        "used for another request", first.summary().serial() + " is valid");
    }

    @Test
    void aRefusedDraftLeavesNoRecord() {
        ca.key.fault = LocalKeySigner.Fault.REFUSES;

        assertThatThrownBy(() -> ca.issue("a.example.com")).hasMessage("no quorum");
        assertThat(ca.withStatus(CaApi.Status.UNFINISHED)).isEmpty();
    }

    @Test
    void aDraftThatMayBeSignedIsKeptAndFinishedByTheGenerationThatMadeIt() {
        ca.key.fault = LocalKeySigner.Fault.LOSES_THE_ANSWER;
        assertThatThrownBy(() -> ca.issuance.issue(REPEATABLE, TestCa.REQUESTER))
                .hasMessage("no quorum");
        String serial = ca.withStatus(CaApi.Status.UNFINISHED).get(0).serial();
        ca.key.fault = LocalKeySigner.Fault.NONE;
        ca.addGeneration(2, Algorithm.ML_DSA_44);

        CaApi.Detail finished = ca.issuance.issue(REPEATABLE, TestCa.REQUESTER);

        assertThat(finished.summary().serial()).isEqualTo(serial);
        assertThat(Certificates.isIssuedBy(
                        TestCa.certificateOf(finished), ca.cas.at("web").certificate()))
                .isTrue();
    }

    @Test
    void aLateRetrySaysWhatBecameOfTheFirstRequest() {
        ca.key.fault = LocalKeySigner.Fault.LOSES_THE_ANSWER;
        Runnable retry = () -> ca.issuance.issue(REPEATABLE, TestCa.REQUESTER);
        assertThatThrownBy(retry::run).hasMessage("no quorum");
        String serial = ca.withStatus(CaApi.Status.UNFINISHED).get(0).serial();
        assertThatThrownBy(retry::run).hasMessageContainingAll(serial + " unfinished", "no quorum");

        ca.key.fault = LocalKeySigner.Fault.NONE;
        ca.clock.advance(Duration.ofDays(1));
        assertThatThrownBy(retry::run).hasMessageContainingAll(serial + " unfinished", "too old", "new key");

        ca.revocations.revoke(
                "web", serial, RevocationRequest.of(RevocationReason.SUPERSEDED), TestCa.REQUESTER, Optional.empty());
        assertThatThrownBy(retry::run).hasMessageContainingAll(serial + " unfinished", "revoked since");
    }

    @Test
    void aCrlThatListsACaIssuedHereIsNotTakenOver() {
        Bytes crl = crlOf(ca.cas.current("web").certificate().getSerialNumber());

        assertThatThrownBy(
                        () -> new CaAdopter(ca.cas, ca.revocations, ca.crls).inherit("web", crl, TestCa.ADMINISTRATOR))
                .hasMessageContaining("'coseal revoke' first");
        assertThat(ca.withStatus(CaApi.Status.REVOKED)).isEmpty();
    }

    @Test
    void theNewestGenerationWithACertificateIssuesAndNamesItsOwnAddresses() {
        X509CertificateHolder old = ca.issue("a.example.com");
        ca.addGeneration(2, Algorithm.ML_DSA_44);
        ca.cas
                .repository()
                .reserve("web", 3, "waiting", ca.cas.at("web").authority().charter());

        X509CertificateHolder leaf = ca.issue("b.example.com");

        assertThat(Certificates.isIssuedBy(leaf, ca.cas.at("web~2").certificate()))
                .isTrue();
        assertThat(CRLDistPoint.fromExtensions(leaf.getExtensions()).toString())
                .contains("http://pki.example/crl/web~2");
        assertThat(TestCa.certificateOf(ca.issued.get("web", Serials.hex(old.getSerialNumber()))))
                .isEqualTo(old);
        assertThat(ca.cas.all()).extracting(CaApi.Authority::key).containsExactly("key-2");
    }

    @Test
    void onlyListedRequestersIssueAndRevoke() {
        X509CertificateHolder leaf = ca.issue("a.example.com");
        ca.key.policy = Policy.forOutsideCa(TestCa.SUBJECT, "someone-else");

        assertThatThrownBy(() -> ca.issue("a.example.com")).hasMessageContaining("requester may not use CA web");
        assertThatThrownBy(() -> ca.revoke(leaf, RevocationReason.SUPERSEDED))
                .hasMessageContaining("requester may not use CA web");
        assertThat(ca.issuance.issue(REPEATABLE, TestCa.ADMINISTRATOR).certificate())
                .isPresent();
    }

    @Test
    void aResponderTakesAnAdministratorAndACaTheQuorum() {
        IssuanceRequest responder = TestCa.request("Responder", Optional.of("ocsp-responder"), Optional.empty());
        IssuanceRequest subCa = TestCa.request("Sub", Optional.of("intermediate"), Optional.empty());

        assertThatThrownBy(() -> ca.issuance.issue(responder, TestCa.REQUESTER))
                .hasMessageContaining("only an administrator");
        assertThat(ca.issuance.issue(responder, TestCa.ADMINISTRATOR).certificate())
                .isPresent();
        assertThatThrownBy(() -> ca.issuance.issue(subCa, TestCa.ADMINISTRATOR)).hasMessageContaining("approval");
    }

    @Test
    void aRequesterRevokesNoCaAndBringsInNoCrl() {
        Bytes crl = ca.crls.current(ca.cas.current("web"));

        assertThatThrownBy(() -> ca.revoke(ca.cas.current("web").certificate(), RevocationReason.CA_COMPROMISE))
                .hasMessageContaining("only an administrator");
        assertThatThrownBy(() -> new CaAdopter(ca.cas, ca.revocations, ca.crls).inherit("web", crl, TestCa.REQUESTER))
                .hasMessageContaining("only an administrator");
    }

    @Test
    void aCrlWithASerialThatPostgresCouldNotStoreIsNotTakenOver() {
        Bytes crl = crlOf(BigInteger.ONE.shiftLeft(8 * 21));

        assertThatThrownBy(
                        () -> new CaAdopter(ca.cas, ca.revocations, ca.crls).inherit("web", crl, TestCa.ADMINISTRATOR))
                .hasMessageContaining("over 21 octets");
    }

    @ParameterizedTest
    @CsvSource({"A.EXAMPLE, 1", "example, 2", "'', 3", "%, 0", "a_example, 0", "x' OR 1=1 --, 0"})
    void aSearchTakesItsTextAsText(String name, int found) {
        ca.issue("a.example.com");
        ca.issue("b.example.com");

        CaApi.Filter filter = new CaApi.Filter(Optional.empty(), Optional.of(name), Optional.empty(), Optional.empty());
        assertThat(ca.issued.search("web", filter, 0).certificates()).hasSize(found);
    }

    @Test
    void aCertificateTakesAtMost12KbOnDiskAndRevokingItAddsNoCopyOfTheCrl(@TempDir Path folder) throws IOException {
        int count = 100;
        try (TestCa own = new TestCa(folder)) {
            for (int i = 0; i < count; i++) {
                own.revoke(own.issue(i + ".example.com"), RevocationReason.SUPERSEDED);
                own.crls.current(own.cas.current("web"));
            }
        }

        assertThat(Files.size(folder.resolve("records.db")) / count).isBetween(5_000L, 12_000L);
    }

    private Bytes crlOf(BigInteger serial) {
        V2TBSCertListGenerator list = new V2TBSCertListGenerator();
        list.setSignature(ca.key.algorithm().identifier());
        list.setIssuer(Names.parse(TestCa.SUBJECT));
        list.setThisUpdate(CertificateBuilder.time(ca.clock.instant()));
        list.addCRLEntry(new ASN1Integer(serial), CertificateBuilder.time(ca.clock.instant()), 0);
        Bytes draft = Bytes.of(Der.encode(list.generateTBSCertList()));
        return Certificates.join(draft, ca.key.algorithm().identifier(), ca.key.sign(draft));
    }
}
