package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.api.Finding;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.x509.RevocationReason;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CaHealthTest extends WithTestCa {

    @Test
    void aRenewalThatKeepsFailingWarnsFirstAndFailsInTheLastQuarter() {
        assertThat(findings()).containsExactly("crl fails", "responder fails");
        ca.renewals.renewDue();
        assertThat(findings()).isEmpty();

        ca.key.fault = LocalKeySigner.Fault.REFUSES;
        ca.clock.advance(Duration.ofHours(125));
        ca.renewals.renewDue();
        assertThat(findings()).containsExactly("crl warns", "responder warns");
        ca.clock.advance(Duration.ofHours(2));
        assertThat(findings()).containsExactly("crl fails", "responder fails");

        ca.key.fault = LocalKeySigner.Fault.NONE;
        ca.renewals.renewDue();
        assertThat(findings()).isEmpty();
    }

    @Test
    void aRevocationThatCannotBeListedFails() {
        ca.renewals.renewDue();
        ca.revoke(ca.issue("a.example.com"), RevocationReason.SUPERSEDED);
        assertThat(findings()).isEmpty();

        ca.key.fault = LocalKeySigner.Fault.REFUSES;
        ca.renewals.renewDue();
        assertThat(ca.health.of(ca.cas.current("web")))
                .containsExactly(Finding.Check.CRL.fails(
                        "The CRL of web lacks a revocation. Could not renew the CRL of web: no quorum"));
    }

    @Test
    void whatIsDatedInTheFutureFails() {
        ca.clock.advance(Duration.ofDays(1));
        ca.renewals.renewDue();
        ca.clock.advance(Duration.ofDays(-1));
        assertThat(findings()).containsExactly("crl fails", "responder fails");
    }

    @Test
    void anOfflineCaNeedsNoResponderAndItsCustodiansGetNoticeOfItsCrl() {
        ca.key.offline = true;
        assertThat(findings()).containsExactly("crl warns");
        assertThatThrownBy(() -> ca.crls.current(ca.cas.current("web"))).hasMessageContaining("have been asked");
        KeySigner.CrlDraft draft = ca.key.requestedCrls.get(0);
        ca.crls.complete(draft, ca.key.sign(draft.toBeSigned()));
        assertThat(findings()).isEmpty();

        ca.clock.advance(draft.crl().validity().length().minusHours(1));
        assertThat(findings()).containsExactly("crl fails");
    }

    @Test
    void aCaWarnsBeforeItExpiresAndThenFailsUnlessALaterGenerationHasTakenOver() {
        ca.clock.advance(Duration.ofDays(7301));
        ca.renewals.renewDue();
        ca.clock.advance(Duration.ofHours(90));
        assertThat(findings()).containsExactly("expiry warns");

        ca.clock.advance(Duration.ofDays(1));
        assertThat(findings()).containsExactly("expiry fails");
        ca.addGeneration(2, Algorithm.ML_DSA_44);
        assertThat(ca.health.of(ca.cas.at("web"))).isEmpty();
    }

    private List<String> findings() {
        return ca.health.of(ca.cas.current("web")).stream()
                .map(finding -> finding.check() + (finding.failing() ? " fails" : " warns"))
                .toList();
    }
}
