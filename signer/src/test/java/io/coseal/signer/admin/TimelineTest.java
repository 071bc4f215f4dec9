package io.coseal.signer.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.audit.AuditEntry;
import io.coseal.node.audit.AuditEvent;
import io.coseal.wire.Bytes;
import io.coseal.wire.policy.Proof;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TimelineTest {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");
    private static final Bytes DIGEST = Bytes.random(64);

    private final Timeline timeline = new Timeline(AuditTrail.Filter.NONE, Map.of("key", "web"));

    @Test
    void oneLyingNodeChangesNeitherTheTimeNorTheProofAndItsOwnStoryStandsApart() {
        add(1, NOON.minusSeconds(9999), release("ann via service"));
        add(2, NOON, release("service for ann"));
        add(3, NOON.plusSeconds(1), release("service for ann"));
        add(3, NOON.plusSeconds(1), new AuditEvent.Completed("key", List.of(1, 2, 3), DIGEST));
        add(1, NOON.plusSeconds(2), release("bob via service"));
        add(1, NOON.plusSeconds(3), new AuditEvent.Administered("1", Optional.empty(), "not JSON", List.of()));

        assertThat(timeline.events(Map.of("key", 1)))
                .map(event -> List.of(event.event(), event.time(), event.caller(), event.proof(), event.confirmed()))
                .containsExactly(
                        List.of(AuditTrail.Kind.ISSUED, NOON, Optional.of("ann"), Optional.of(Proof.SERVICE), true),
                        List.of(
                                AuditTrail.Kind.ISSUED,
                                NOON.plusSeconds(2),
                                Optional.of("bob"),
                                Optional.of(Proof.CALLER),
                                false),
                        List.of(
                                AuditTrail.Kind.APPROVED,
                                NOON.plusSeconds(3),
                                Optional.empty(),
                                Optional.empty(),
                                false));
    }

    @Test
    void aCertificateThatNoNodeSawFinishedIsNotCalledIssued() {
        add(1, NOON, release("service"));
        assertThat(timeline.events(Map.of())).map(AuditTrail.Event::event).containsExactly(AuditTrail.Kind.UNFINISHED);
    }

    private void add(int node, Instant time, AuditEvent event) {
        timeline.add(node, new AuditEntry(1, Bytes.EMPTY, time, event));
    }

    private static AuditEvent release(String by) {
        AuditEvent.IssuedCertificate certificate = new AuditEvent.IssuedCertificate("01", "CN=a", List.of());
        return new AuditEvent.Releasing(
                "key", List.of(1, 2, 3), DIGEST, by, "Cert", Optional.of(certificate), List.of());
    }
}
