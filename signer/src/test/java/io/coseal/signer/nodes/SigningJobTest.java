package io.coseal.signer.nodes;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.BuiltInCa;
import io.coseal.node.Lab;
import io.coseal.node.call.Reply;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.ToBeSigned;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SigningJobTest {
    private static final Signed ANY_REQUEST = new Signed(Bytes.EMPTY, List.of());

    @Test
    void aCaKeysCrlIsStatusWorkAndACertificateIsNot() {
        byte[] certificate = BuiltInCa.draft().encode();

        assertThat(List.of(BuiltInCa.crl(1), new byte[ToBeSigned.LARGEST_CERTIFICATE + 1]))
                .allMatch(crl -> job(KeySpec.Purpose.CA, crl).isStatusWork())
                .noneMatch(crl -> job(KeySpec.Purpose.RAW, crl).isStatusWork());
        assertThat(List.of(certificate, new byte[10]))
                .noneMatch(other -> job(KeySpec.Purpose.CA, other).isStatusWork());
    }

    @Test
    void nodesThatCannotWriteArePassedOverHoweverManyTheyAreAndAreNoRefusal() {
        SigningSetSearch search =
                new SigningSetSearch(job(KeySpec.Purpose.CA, new byte[0]).key());
        List<Integer> up = List.of(1, 2, 3, 4, 5);
        Reply full = new Reply.Failure(Problem.INTERNAL, "cannot write");
        search.failed(new NodeReplies(Map.of(1, full, 2, full), List.of()));

        assertThat(search.next(up, List.of())).contains(List.of(3, 4, 5));
        assertThat(search.failure(up).problem()).isEqualTo(Problem.UNAVAILABLE);
    }

    static SigningJob job(KeySpec.Purpose purpose, byte[] message) {
        KeyRecord key = new KeyRecord(
                Bytes.EMPTY,
                0,
                "key",
                Lab.spec(purpose, TrustModel.MAJORITY, 1),
                List.of(1, 2, 3, 4, 5),
                Bytes.EMPTY,
                new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of()),
                false,
                Bytes.EMPTY);
        return new SigningJob(key, ANY_REQUEST, Optional.empty(), message);
    }

    @Test
    void aNodeThatAnswersTooFewOfSeveralRequestsHasSaidNothingOfTheRest() {
        Reply refusal = new Reply.Failure(Problem.REFUSED, "no");
        Reply.Several two = new Reply.Several(List.of(refusal, refusal));
        NodeReplies answers =
                new NodeReplies(Map.of(1, two, 2, two, 3, new Reply.Several(List.of(refusal))), List.of());

        assertThat(answers.ofItem(0).isRefusedBy(3)).isTrue();
        assertThat(answers.ofItem(1).isRefusedBy(3)).isFalse();
        assertThat(new NodeReplies(Map.of(1, refusal), List.of()).ofItem(0)).isEqualTo(NodeReplies.LOST);
    }
}
