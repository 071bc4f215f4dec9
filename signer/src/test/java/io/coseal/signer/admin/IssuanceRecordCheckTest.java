package io.coseal.signer.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.mpc.testing.Draft;
import io.coseal.signer.api.CaApi;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class IssuanceRecordCheckTest {
    @Test
    void aRecordWithNoSignatureCountsOnlyAsUnfinishedOrRevoked() {
        Optional<Bytes> draft = Optional.of(Bytes.of(new Draft(Algorithm.ML_DSA_44).encode()));

        assertThat(CaApi.Status.values())
                .filteredOn(
                        status -> IssuanceRecordCheck.unsigned(draft, status).isPresent())
                .containsExactlyInAnyOrder(CaApi.Status.UNFINISHED, CaApi.Status.REVOKED);
    }
}
