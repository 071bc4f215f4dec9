package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.node.Lab;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.CRLNumber;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.cert.X509CRLHolder;
import org.bouncycastle.cert.X509CertificateHolder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrlPublisherTest extends WithTestCa {

    @Test
    void aCrlIsReissuedWhenItIsDueOrIncompleteAndNotOtherwise() {
        ca.renewals.renewDue();
        ca.clock.advance(Duration.ofHours(23));
        ca.renewals.renewDue();
        assertThat(numberOf(ca.crlAt("web"))).isEqualTo(1);

        ca.clock.advance(Duration.ofHours(1));
        ca.renewals.renewDue();
        assertThat(numberOf(ca.crlAt("web"))).isEqualTo(2);

        X509CertificateHolder leaf = ca.issue("a.example.com");
        ca.revoke(leaf, RevocationReason.SUPERSEDED);
        assertThat(ca.crlAt("web").getRevokedCertificate(leaf.getSerialNumber()))
                .isNotNull();
        ca.revoke(leaf, RevocationReason.SUPERSEDED);
        assertThat(numberOf(ca.crlAt("web"))).isEqualTo(3);
    }

    @Test
    void anEntryStaysUntilItHasBeenOnACrlAfterItsCertificateExpired() {
        X509CertificateHolder leaf = ca.issue("a.example.com");
        ca.revoke(leaf, RevocationReason.SUPERSEDED);
        ca.renewals.renewDue();

        ca.clock.advance(Duration.ofDays(200));
        assertThat(ca.crlAt("web").getRevokedCertificate(leaf.getSerialNumber()))
                .isNotNull();
        ca.clock.advance(Duration.ofDays(8));
        assertThat(ca.crlAt("web").getRevokedCertificate(leaf.getSerialNumber()))
                .isNull();
    }

    @Test
    void whileTheKeyCannotSignThePublicGetsTheLastCrlAndEachTrySpendsANumber() {
        X509CRLHolder last = ca.crlAt("web");
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);
        ca.key.fault = LocalKeySigner.Fault.LOSES_THE_ANSWER;

        assertThat(ca.crlAt("web")).isEqualTo(last);
        assertThatThrownBy(() -> ca.crls.current(ca.cas.current("web"))).hasMessage("no quorum");
        ca.key.fault = LocalKeySigner.Fault.NONE;
        ca.renewals.forgetFailures();
        assertThat(numberOf(ca.crlAt("web"))).isEqualTo(4);
    }

    @Test
    void eachGenerationSignsAllRevocationsInOneSeriesOfNumbers() {
        X509CertificateHolder old = ca.issue("a.example.com");
        ca.addGeneration(2, Algorithm.ML_DSA_44);
        ca.revoke(old, RevocationReason.SUPERSEDED);
        ca.revoke(ca.issue("b.example.com"), RevocationReason.SUPERSEDED);

        List<X509CRLHolder> both = List.of(ca.crlAt("web"), ca.crlAt("web~2"));

        assertThat(both).allMatch(crl -> crl.getRevokedCertificates().size() == 2);
        assertThat(both).map(CrlPublisherTest::numberOf).containsExactly(1, 2);
        assertThatThrownBy(() -> ca.crlAt("web~3")).hasMessageContaining("there is no CA web~3");
    }

    @Test
    void onlyACallerAsksAnOfflineKeyAndALateAnswerReplacesNoNewerCrl() {
        ca.key.offline = true;
        ca.renewals.renewDue();
        assertThatThrownBy(() -> ca.crlAt("web")).hasMessageContaining("signed no CRL yet");
        assertThat(ca.key.requestedCrls).isEmpty();

        for (int asked = 0; asked < 2; asked++) {
            assertThatThrownBy(() -> ca.crls.current(ca.cas.current("web"))).hasMessageContaining("have been asked");
        }
        Collections.reverse(ca.key.requestedCrls);
        ca.key.requestedCrls.forEach(draft -> ca.crls.complete(draft, ca.key.sign(draft.toBeSigned())));

        assertThat(numberOf(ca.crlAt("web"))).isEqualTo(2);
    }

    @Test
    void aCrlFromAClockThatWasAheadIsReplacedByOneThatDropsNothing() {
        X509CertificateHolder leaf = ca.issue("a.example.com");
        ca.revoke(leaf, RevocationReason.SUPERSEDED);
        ca.clock.advance(Duration.ofDays(365));
        ca.renewals.renewDue();
        ca.clock.advance(Duration.ofDays(-365));

        X509CRLHolder crl = ca.crlAt("web");
        assertThat(crl.getThisUpdate()).isEqualTo(Date.from(ca.clock.instant()));
        assertThat(crl.getRevokedCertificate(leaf.getSerialNumber())).isNotNull();
    }

    @Test
    void aFailureWhileTheClockWasAheadDoesNotPauseRenewalsOnceItIsBack() {
        ca.clock.advance(Duration.ofDays(1));
        ca.key.fault = LocalKeySigner.Fault.REFUSES;
        ca.renewals.renewDue();
        ca.key.fault = LocalKeySigner.Fault.NONE;
        ca.clock.advance(Duration.ofDays(-1));

        assertThat(ca.crlAt("web").getThisUpdate()).isEqualTo(Date.from(ca.clock.instant()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "chain = 'damaged'",
                "charter = '{}'",
                "chain = '{\"certificates\":[\"AAAA\"]}'",
                "responder = 'damaged'",
                "key_name = 'gone'"
            })
    void aDamagedRowOfOneCaStopsNoOthersCrl(String damage) {
        ca.addGeneration(2, Algorithm.ML_DSA_44);
        ca.database.write("INSERT INTO ca (name) VALUES ('bad')");
        ca.database.write("UPDATE ca_generation SET ca = 'bad', " + damage + " WHERE generation = 2");
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);

        assertThat(ca.crlAt("web").toASN1Structure().getRevokedCertificates()).hasSize(1);
        assertThat(ca.cas.all()).extracting(CaApi.Authority::name).contains("web");
    }

    @Test
    void aDamagedRevocationIsNeverLeftOutOfItsOwnCrl() {
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);
        ca.database.write("UPDATE certificate SET serial = 'damaged' WHERE revoked_at IS NOT NULL");

        assertThatThrownBy(() -> ca.crls.current(ca.cas.current("web")))
                .hasMessageContaining("a row of the database is damaged");
    }

    @Test
    void aReplicaThatMakesACrlHoldsOffOthersUntilItIsDoneOrItsClaimHasRunOut() {
        CrlInterlock other = new CrlInterlock(ca.cas.repository(), ca.clock);
        X509CertificateHolder leaf = ca.issue("a.example.com");
        List<Thread> held = List.of(
                new Thread(() -> ca.revoke(leaf, RevocationReason.SUPERSEDED)),
                new Thread(() -> ca.crls.current(ca.cas.current("web"))));
        other.claiming("web", () -> {
            held.forEach(Thread::start);
            Pause.of(Duration.ofMillis(500));
            assertThat(held).allMatch(Thread::isAlive);
        });
        Lab.await(() -> held.stream().noneMatch(Thread::isAlive));
        assertThat(ca.crlAt("web").toASN1Structure().getRevokedCertificates()).hasSize(1);

        Duration lifetime = Duration.ofSeconds(20);
        assertThat(Stream.of(0, 19, 20, -3600)
                        .map(later -> ca.cas
                                .repository()
                                .claimCrl("web", ca.clock.instant().plusSeconds(later), lifetime)))
                .containsExactly(true, false, true, true);
    }

    private static int numberOf(X509CRLHolder crl) {
        return CRLNumber.getInstance(crl.getExtension(Extension.cRLNumber).getParsedValue())
                .getCRLNumber()
                .intValueExact();
    }

    @Test
    void aCrlThatTheNodesFindOutOfStepIsTriedAgainAfterEachRemedy() {
        ca.key.fault = LocalKeySigner.Fault.CONFLICTS;
        assertThatThrownBy(() -> ca.crls.current(ca.cas.current("web"))).hasMessage("the CRL drops a revocation");
        assertThat(ca.record.remedies).containsExactly("catch up", "repair");
    }

    @Test
    void nothingIsSignedOrServedFromADatabaseThatMayBeBehind() {
        int before = ca.key.signatures;
        ca.record.caughtUp = false;
        ca.renewals.renewDue();

        assertThatThrownBy(() -> ca.crlAt("web")).hasMessage("catching up");
        assertThatThrownBy(() -> ca.issue("a.example.com")).hasMessage("catching up");
        assertThat(ca.key.signatures).isEqualTo(before);
    }
}
