package io.coseal.system;

import io.coseal.client.Api;
import io.coseal.node.Node;
import io.coseal.signer.SignerService;
import io.coseal.signer.ca.NodeRecord;
import io.coseal.signer.cluster.HomeFolder;
import io.coseal.signer.nodes.NodeClient;
import io.coseal.signer.record.RecordSync;
import io.coseal.wire.roster.LocalIdentity;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.springframework.context.ConfigurableApplicationContext;

/** A home's nodes and service in the test's own process, where they stop and start in a moment. */
final class Servers implements AutoCloseable {
    private final HomeFolder home;
    private final Map<Integer, Node> nodes = new TreeMap<>();
    private final Map<Integer, LocalIdentity> unlocked = new HashMap<>();
    private Optional<ConfigurableApplicationContext> service = Optional.empty();

    Servers(HomeFolder home) {
        this.home = home;
    }

    /** Starts what is not running, and waits until the service has caught up. */
    void up() {
        startNodes(home.roster().nodeIds());
        startService();
        await();
    }

    void startNodes(List<Integer> ids) {
        for (int id : ids) {
            nodes.computeIfAbsent(id, any -> new Node(home.node(id), identityOf(id), home.clock()));
        }
    }

    void restartNode(int id, Clock clock) {
        stopNodes(List.of(id));
        nodes.put(id, new Node(home.node(id), identityOf(id), clock));
    }

    void stopNodes(List<Integer> ids) {
        ids.forEach(id -> Optional.ofNullable(nodes.remove(id)).ifPresent(Node::close));
    }

    void startService() {
        service = service.or(
                () -> Optional.of(SignerService.start(home.service(), LocalIdentity.in(home.service()), home.clock())));
    }

    void stopService() {
        service.ifPresent(ConfigurableApplicationContext::close);
        service = Optional.empty();
    }

    void await() {
        List<Integer> running = List.copyOf(nodes.keySet());
        Operator.await("the links, and the record", () -> {
            Api.ClusterStatus status = bean(NodeClient.class).status();
            return status.nodesUp().equals(running)
                    && status.isMeshed(running)
                    && bean(NodeRecord.class).isCaughtUp();
        });
    }

    /** Keeps this honest service from mending its rows from the nodes while a test looks at the damage. */
    void withSyncPaused(Runnable work) {
        synchronized (bean(RecordSync.class)) {
            work.run();
        }
    }

    <T> T bean(Class<T> type) {
        return service.orElseThrow().getBean(type);
    }

    @Override
    public void close() {
        stopService();
        stopNodes(List.copyOf(nodes.keySet()));
        unlocked.clear();
    }

    /** Opening a keyring is slow on purpose. */
    private LocalIdentity identityOf(int id) {
        return unlocked.computeIfAbsent(id, any -> LocalIdentity.in(home.node(id)));
    }
}
