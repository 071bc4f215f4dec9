package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.Bytes;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

class PublicationsTest extends WithTestCa {

    @Test
    void aReaderNeverHasACrlSignedOrANumberSpent() {
        assertThatThrownBy(() -> ca.publications.crl("web")).hasMessageContaining("has signed no CRL yet");
        ca.renewals.renewDue();
        Publications.Crl first = ca.publications.crl("web");
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);
        ca.clock.advance(Duration.ofDays(30));
        int signatures = ca.key.signatures;

        assertThat(ca.publications.crl("web").der()).isSameAs(first.der());
        assertThat(List.of(first, ca.publications.crl("web")))
                .map(Publications.Crl::current)
                .containsExactly(true, false);
        assertThat(ca.key.signatures).isEqualTo(signatures);
        assertThat(ca.database.list(row -> Long.parseLong(row.getString(1), 16), "SELECT last_crl_number FROM ca"))
                .containsExactly(1L);
    }

    @Test
    void aReaderJustAfterARevocationWaitsForTheCrlThatListsIt() {
        Publications patient = new Publications(ca.cas, ca.crls, Duration.ofMinutes(1));
        ca.renewals.renewDue();
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);
        CompletableFuture<Void> renewal = CompletableFuture.runAsync(
                ca.renewals::renewDue, CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS));

        assertThat(patient.crl("web").about().number()).isEqualTo(2);
        renewal.join();
    }

    @Test
    void theLastCopiesStandInForADatabaseThatFailsButNotForOneThatIsBehind() {
        Bytes crl = ca.crls.current(ca.cas.current("web"));
        Bytes certificate = ca.cas.current("web").authority().chain().get(0);
        ca.publications.refresh();
        ca.database.close();

        assertThat(ca.publications.crl("web").der()).isEqualTo(crl.toArray());
        assertThat(ca.publications.certificate("web")).isEqualTo(certificate);
        assertThatThrownBy(() -> ca.publications.crl("other")).isInstanceOf(DataAccessException.class);
        ca.record.caughtUp = false;
        assertThatThrownBy(() -> ca.publications.crl("web")).hasMessage("catching up");
    }
}
