package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.testing.Draft;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.record.Entry;
import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import io.coseal.wire.x509.RevocationReason;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Invariant "untrusted service": requests that share their rounds are each judged, logged and put on record as if alone. */
class SignAllTest {
    private static final List<Integer> SIGNERS = BuiltInCa.SIGNERS;

    private Lab lab;
    private BuiltInCa ca;
    private Bytes group;

    @BeforeEach
    void open(@TempDir Path folder) {
        lab = new Lab(folder);
        ca = new BuiltInCa(lab, "ca", BuiltInCa.OPEN).recorded();
        group = lab.openGroup(ca.held.record(), SIGNERS, Lab.Fault.NONE);
    }

    @AfterEach
    void close() {
        lab.close();
    }

    @Test
    void aRefusedRequestIsNotSignedAndDoesNotStopTheOthers() {
        byte[] first = BuiltInCa.draft().encode();
        byte[] last = BuiltInCa.draft().encode();
        byte[] forCa = BuiltInCa.draft()
                .with(Extension.basicConstraints, new BasicConstraints(true))
                .encode();
        Call.SignAll.Item swapped = new Call.SignAll.Item(
                item(first).request(),
                Optional.empty(),
                Bytes.of(BuiltInCa.draft().encode()));

        Map<Integer, Reply.Several> answers = signAll(item(first), item(forCa), swapped, item(last));

        assertThat(answers.values()).hasSize(3).containsOnly(answers.get(1));
        List<Reply> replies = answers.get(1).replies();
        assertThat(replies.subList(1, 3))
                .allMatch(reply -> reply instanceof Reply.Failure refusal && refusal.problem() == Problem.REFUSED);
        assertThat(ca.held.record().verifies(first, ((Reply.Result) replies.get(0)).bytes()))
                .isTrue();
        assertThat(ca.held.record().verifies(last, ((Reply.Result) replies.get(3)).bytes()))
                .isTrue();
        for (int node : SIGNERS) {
            assertThat(ca.ids(node, Entry.Kind.CERTIFICATE))
                    .containsExactlyInAnyOrder(Bytes.digestOf(first), Bytes.digestOf(last));
            for (byte[] signed : List.of(first, last)) {
                assertThat(ca.history(node, BuiltInCa.serialOf(signed)).entries())
                        .hasSizeGreaterThanOrEqualTo(2)
                        .allMatch(line -> line.contains(Bytes.digestOf(signed).toString()));
            }
        }
    }

    @Test
    void ofTwoCrlsWithOneNumberOnlyTheFirstIsSigned() {
        byte[] other = BuiltInCa.crl(BigInteger.ONE, list -> list.setNextUpdate(Draft.day(6)), List.of());

        assertThat(signAll(item(BuiltInCa.crl(1)), item(other)).get(1).replies())
                .hasExactlyElementsOfTypes(Reply.Result.class, Reply.Failure.class);
    }

    /** An early end would count as a cheater's guess. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatOneNodeRefusesNoneSignsAndTheGroupGoesOn(boolean withAnother) {
        byte[] revoked = BuiltInCa.draft().encode();
        ca.keep(List.of(3), ca.revocation(BuiltInCa.now(revoked, RevocationReason.SUPERSEDED), "admin"));

        Map<Integer, Reply.Several> answers =
                signAll(item(revoked), item(withAnother ? BuiltInCa.draft().encode() : revoked));

        assertThat(answers.values())
                .hasSize(3)
                .allSatisfy(answer -> assertThat(answer.replies())
                        .hasExactlyElementsOfTypes(
                                Reply.Failure.class, withAnother ? Reply.Result.class : Reply.Failure.class));
        assertThat(signAll(item(BuiltInCa.draft().encode())).get(1).replies())
                .hasExactlyElementsOfTypes(Reply.Result.class);
    }

    @Test
    void aStrictKeySignsOneMessageAtATime() {
        KeySpec strict = new KeySpec(
                Lab.SPEC.algorithm(), KeySpec.SigningMode.STRICT, KeySpec.Purpose.RAW, TrustModel.MAJORITY, 1);
        Bytes run = lab.openGroup(
                lab.create("strict", strict, SIGNERS, Optional.empty()).record(), SIGNERS, Lab.Fault.NONE);

        lab.assertRefuses(1, new Call.SignAll(run, List.of()), "one message at a time");
    }

    @Test
    void aDraftKeepsOnlyTheSignatureThatWasVerified() {
        Signed request = item(BuiltInCa.draft().encode()).request();
        Signed.Endorsement own = request.endorsements().get(0);
        Signed padded = new Signed(
                request.statement(),
                List.of(
                        new Signed.Endorsement("admin", Bytes.random(9)),
                        own,
                        new Signed.Endorsement(own.signer(), Bytes.random(9))));

        assertThat(padded.endorsedBy(Lab.CLUSTER.roster().callerOf(padded))).isEqualTo(request);
    }

    @Test
    void aCallHoldsEightRequestsAtMost() {
        List<Call.SignAll.Item> nine =
                Collections.nCopies(9, item(BuiltInCa.draft().encode()));

        assertThatThrownBy(() -> new Call.SignAll(group, nine)).hasMessageContaining("at most 8");
    }

    private Call.SignAll.Item item(byte[] message) {
        return new Call.SignAll.Item(ca.request(Lab.CLUSTER.service(), message), Optional.empty(), Bytes.of(message));
    }

    private Map<Integer, Reply.Several> signAll(Call.SignAll.Item... items) {
        return lab.ask(
                SIGNERS, CallEnvelope.of(new Call.SignAll(group, List.of(items))), Reply.Several.class, Lab.Fault.NONE);
    }
}
