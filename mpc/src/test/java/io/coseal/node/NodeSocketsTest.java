package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.mpc.link.Step;
import io.coseal.node.call.Call;
import io.coseal.node.call.CallEnvelope;
import io.coseal.node.call.Reply;
import io.coseal.node.net.Frame;
import io.coseal.node.net.Peer;
import io.coseal.wire.json.Json;
import io.coseal.wire.roster.Identity;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Helper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whom a node lets in, and as what. */
@Timeout(180)
class NodeSocketsTest {
    private Site site;

    @BeforeEach
    void found(@TempDir Path folder) {
        site = new Site(folder);
    }

    @Test
    void onlyServicesAndHigherNodesMayConnect() {
        try (Node node = new Node(site.folder(2), site.localIdentity(2), Clock.systemUTC())) {
            assertThat(List.of(Site.SERVICE, Site.identity(3))).allMatch(caller -> site.admits(2, caller));
            assertThat(List.of(
                            Site.identity(1),
                            Site.identity(2),
                            Site.identity(4),
                            Site.identity(Helper.PROVIDER.id()),
                            Site.identity(Helper.COMBINER.id()),
                            Site.ADMINISTRATOR))
                    .noneMatch(caller -> site.admits(2, caller));
        }
    }

    @Test
    void aServiceOnlyCallsAndANodeNeverDoes() throws IOException {
        Frame message = new Frame(Frame.Kind.MESSAGE, UUID.randomUUID(), 0, Step.ECHO.code(), new byte[0]);
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer service = site.connect(Site.SERVICE, 1);
                Peer two = site.connect(Site.identity(2), 1)) {
            two.send(message);
            assertThat(two.isServed()).isTrue();
            service.send(call(new Call.Status()));
            assertThat(Json.read(service.next().orElseThrow().body(), Reply.Health.class)
                            .connectedPeers())
                    .containsExactly(2);

            two.send(call(new Call.Status()));
            service.send(message);
            assertThat(List.of(two, service)).noneMatch(Peer::isServed);
        }
    }

    @Test
    void aNodeDoesNotStartWithAnothersKeyringOrOnAPortThatIsTaken() {
        assertThatThrownBy(() -> new Node(site.folder(1), site.localIdentity(2), Clock.systemUTC()))
                .hasMessageContaining("does not hold the roster's identity for node 1");
        assertThatThrownBy(() -> new Node(site.folder(4), site.localIdentity(4), Clock.systemUTC()))
                .hasMessageContaining("there is no node 4");
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC())) {
            assertThatThrownBy(() -> new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC()))
                    .hasMessageContaining("cannot listen");
        }
    }

    @Test
    void noLinkOutlivesTheIdentityThatItWasMadeWith() throws IOException {
        Identity successor = Identity.generate("service");
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer service = site.connect(Site.SERVICE, 1)) {
            service.send(call(new Call.SyncRoster(site.changed(Site.ADMINISTRATOR, successor, 1, 2, 4))));
            assertThat(service.next()).map(Frame::kind).contains(Frame.Kind.REPLY);
            assertThat(service.next()).isEmpty();

            site.awaitAdmission(1, successor);
            assertThat(site.admits(1, Site.identity(4))).isTrue();
            assertThat(List.of(Site.SERVICE, Site.identity(3))).noneMatch(caller -> site.admits(1, caller));
        }
    }

    @Test
    void thoseWhoStayInTheRosterKeepTheirLinksAndEachReplicaHearsOfTheChange() throws IOException {
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer two = site.connect(Site.identity(2), 1);
                Peer three = site.connect(Site.identity(3), 1);
                Peer replica = site.connect(Site.SERVICE, 1);
                Peer service = site.connect(Site.SERVICE, 1)) {
            assertThat(List.of(two, three, replica)).allMatch(Peer::isServed);
            service.send(call(new Call.SyncRoster(site.changed(Site.ADMINISTRATOR, Site.SERVICE, 1, 2, 4))));

            assertThat(replica.next()).map(Frame::kind).contains(Frame.Kind.ROSTER);
            assertThat(List.of(two, replica, service)).allMatch(Peer::isServed);
            assertThat(three.isServed()).isFalse();
        }
    }

    @Test
    void aProviderGetsANewRosterOverTheLinkThatItHas() throws IOException {
        LocalIdentity helper = site.localIdentity(Helper.PROVIDER.id());
        try (ProviderServer provider = new ProviderServer(site.folder(Helper.PROVIDER.id()), helper);
                Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer service = site.connect(Site.SERVICE, 1)) {
            Lab.await(() -> {
                service.send(call(new Call.Status()));
                return Json.read(service.next().orElseThrow().body(), Reply.Health.class)
                        .reachesProvider();
            });
            service.send(call(new Call.SyncRoster(site.changed(Site.ADMINISTRATOR, Site.SERVICE, 1, 2, 4))));

            Lab.await(() -> helper.roster().generation() == 1);
        }
    }

    @Test
    void whenTheProviderLeavesSoDoTheServicesLinksAndWithThemTheirGroups() throws IOException {
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer service = site.connect(Site.SERVICE, 1)) {
            service.send(call(new Call.SyncRoster(site.withoutProvider())));

            assertThat(service.next()).map(Frame::kind).contains(Frame.Kind.REPLY);
            Lab.await(() -> !service.isServed());
            assertThat(site.admits(1, Site.SERVICE)).isTrue();
        }
    }

    @Test
    void aNodeThatTheRosterDropsHangsUp() throws IOException {
        try (Node node = new Node(site.folder(1), site.localIdentity(1), Clock.systemUTC());
                Peer service = site.connect(Site.SERVICE, 1)) {
            service.send(call(new Call.SyncRoster(site.changed(Site.ADMINISTRATOR, Site.SERVICE, 2, 3, 4))));
            assertThat(service.next()).isPresent();

            assertThat(service.next()).isEmpty();
            assertThat(site.admits(1, Site.SERVICE)).isFalse();
        }
    }

    private static Frame call(Call call) {
        return Frame.of(
                Frame.Kind.CALL, UUID.randomUUID(), CallEnvelope.of(call).encode());
    }
}
