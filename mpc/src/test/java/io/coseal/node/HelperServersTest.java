package io.coseal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.combiner.CombinerTask;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Run;
import io.coseal.mpc.link.Step;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.net.Frame;
import io.coseal.node.net.Peer;
import io.coseal.wire.Bytes;
import io.coseal.wire.Pause;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a provider and a combiner refuse of the nodes that connect to them. */
@Timeout(180)
class HelperServersTest {
    private static final int PROVIDER = Helper.PROVIDER.id();
    private static final int COMBINER = Helper.COMBINER.id();

    private static final String SESSION = "\"session\":{\"name\":\"\",\"members\":[1,2],\"token\":\"%s\"}";

    private Site site;

    @BeforeEach
    void found(@TempDir Path folder) {
        site = new Site(folder);
    }

    @Test
    void eachStartsOnlyInItsOwnRole() {
        assertThatThrownBy(() -> new ProviderServer(site.folder(COMBINER), site.localIdentity(COMBINER)))
                .hasMessageContaining("does not give server-998 this role");
        assertThatThrownBy(() -> new CombinerServer(site.folder(1), site.localIdentity(1)))
                .hasMessageContaining("does not give server-1 this role");
    }

    @Test
    void onlyNodesConnectAndOnlyAnApprovedRosterChangesWhichThoseAre() throws IOException {
        LocalIdentity local = site.localIdentity(PROVIDER);
        try (ProviderServer provider = new ProviderServer(site.folder(PROVIDER), local);
                Peer one = site.connect(Site.identity(1), PROVIDER);
                Peer three = site.connect(Site.identity(3), PROVIDER)) {
            three.send(roster(Json.bytes(site.changed(Site.identity(3), Site.SERVICE, 3, 4))));
            assertThat(three.isServed()).isTrue();
            assertThat(List.of(Site.SERVICE, Site.ADMINISTRATOR, Site.identity(4)))
                    .noneMatch(caller -> site.admits(PROVIDER, caller));

            one.send(roster(Json.bytes(site.changed(Site.ADMINISTRATOR, Site.SERVICE, 1, 2, 4))));
            site.awaitAdmission(PROVIDER, Site.identity(4));
            assertThat(local.roster().nodeIds()).containsExactly(1, 2, 4);
            assertThat(three.isServed()).isFalse();
            assertThat(site.admits(PROVIDER, Site.identity(3))).isFalse();
        }
    }

    @Test
    void aRosterIsNoLargerThanACall() throws IOException {
        try (ProviderServer provider = provider();
                Peer node = site.connect(Site.identity(1), PROVIDER)) {
            node.send(roster(new byte[CallEnvelope.LARGEST_CALL]));
            assertThat(node.isServed()).isTrue();
            node.send(roster(new byte[CallEnvelope.LARGEST_CALL + 1]));
            assertThat(node.isServed()).isFalse();
        }
    }

    @Test
    void theProviderPassesOverAMalformedRequestAndHangsUpOnALargeOne() throws IOException {
        try (ProviderServer provider = provider();
                Peer node = site.connect(Site.identity(1), PROVIDER)) {
            Frame largest = request("%-4096s".formatted(about("Join", "", "")));
            node.send(request("{"), largest);
            assertThat(node.next()).map(Frame::id).contains(largest.id());

            node.send(request("%-4097s".formatted(about("Join", "", ""))));
            assertThat(node.next()).isEmpty();
        }
    }

    @Test
    void theProviderHangsUpOnANodeWithTooManyRequestsWaitingAndOnNoOther() throws IOException {
        try (ProviderServer provider = provider();
                Peer one = site.connect(Site.identity(1), PROVIDER);
                Peer two = site.connect(Site.identity(2), PROVIDER)) {
            two.send(request(about("Join", "", "")));
            Bytes token = Bytes.of(Arrays.copyOf(two.next().orElseThrow().body(), 16));
            for (int round = 0; round < 2; round++) {
                one.send(Collections.nCopies(512, request(about("Probe", token, "")))
                        .toArray(Frame[]::new));
                assertThat(Stream.generate(one::next).limit(512)).allMatch(Optional::isPresent);
            }

            Frame chunk = request(about("Chunk", token, ",\"lane\":\"a\",\"kind\":\"TRIPLES\",\"index\":0"));
            two.send(Collections.nCopies(1000, chunk).toArray(Frame[]::new));
            assertThat(two.isServed()).isFalse();
            assertThat(one.isServed()).isTrue();
        }
    }

    @Test
    void theCombinerAnswersOnlyASoundSummonsFromTheRunsLowestNode() throws IOException {
        try (CombinerServer combiner = new CombinerServer(site.folder(COMBINER), site.localIdentity(COMBINER));
                Peer two = site.connect(Site.identity(2), COMBINER)) {
            assertThat(joins(two, "%-65536s".formatted(task(2)))).isTrue();
            assertThat(List.of("%-65537s".formatted(task(2)), task(2, 3), task(), "{", task(2).replace("[2]", "[0]")))
                    .noneMatch(task -> joins(two, task));

            try (Peer one = site.connect(Site.identity(1), COMBINER)) {
                UUID id = UUID.randomUUID();
                one.send(disagreement(id));
                assertThat(one.isServed()).isTrue();
                two.send(message(id, Step.SUMMONS, task(1, 2)));
                assertThat(joins(two, id)).isFalse();
            }
        }
    }

    @Test
    void aNodeKeepsOnlySoManyRunsOpenAtTheCombiner() throws IOException {
        try (CombinerServer combiner = new CombinerServer(site.folder(COMBINER), site.localIdentity(COMBINER));
                Peer one = site.connect(Site.identity(1), COMBINER);
                Peer two = site.connect(Site.identity(2), COMBINER)) {
            IntStream.range(0, 16).forEach(i -> one.send(message(new UUID(0, i), Step.SUMMONS, task(1))));

            assertThat(joins(one, task(1))).isFalse();
            assertThat(joins(two, task(2))).isTrue();
            assertThat(joins(one, new UUID(0, 15))).isTrue();
            while (!joins(one, task(1))) {
                Pause.of(Duration.ofMillis(20));
            }
        }
    }

    private static boolean joins(Peer node, String task) {
        UUID id = UUID.randomUUID();
        node.send(message(id, Step.SUMMONS, task));
        return joins(node, id);
    }

    /** A combiner that has joined rules on a disagreement. One that has not just leaves. */
    private static boolean joins(Peer node, UUID id) {
        node.send(disagreement(id));
        Frame answer = node.next().orElseThrow();
        while (!answer.id().equals(id)) {
            answer = node.next().orElseThrow();
        }
        return answer.kind() == Frame.Kind.MESSAGE && answer.topic() == Step.RULING.code();
    }

    private static String task(Integer... signers) {
        return Json.write(new CombinerTask.Sign(
                Bytes.EMPTY,
                Algorithm.ML_DSA_44,
                Bytes.EMPTY,
                List.of(signers),
                Collections.nCopies(signers.length, Bytes.EMPTY)));
    }

    private static Frame disagreement(UUID id) {
        return message(id, Step.AGREEMENT, "x".repeat(LabelledHash.BYTES));
    }

    private static Frame message(UUID id, Step step, String body) {
        return new Frame(Frame.Kind.MESSAGE, id, Run.SIGNING, step.code(), body.getBytes(UTF_8));
    }

    private ProviderServer provider() {
        return new ProviderServer(site.folder(PROVIDER), site.localIdentity(PROVIDER));
    }

    private static String about(String type, Object token, String more) {
        return "{\"type\":\"" + type + "\"," + SESSION.formatted(token) + more + "}";
    }

    private static Frame request(String json) {
        return Frame.of(Frame.Kind.CALL, UUID.randomUUID(), json.getBytes(UTF_8));
    }

    private static Frame roster(byte[] json) {
        return Frame.of(Frame.Kind.ROSTER, UUID.randomUUID(), json);
    }
}
