package io.coseal.system;

import io.coseal.client.SignerClient;
import io.coseal.wire.Pause;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** An administrator who approves whatever is proposed, and notes what that was. */
final class Approver implements AutoCloseable {
    private final List<String> approved = new CopyOnWriteArrayList<>();
    private final AtomicBoolean working = new AtomicBoolean(true);
    private final CompletableFuture<Void> work;

    Approver(Operator operator) {
        SignerClient client = operator.home().client();
        work = CompletableFuture.runAsync(
                () -> {
                    while (working.get()) {
                        client.proposals(true)
                                .forEach(entry -> approved.add(operator.run("approval approve "
                                                + entry.proposal().id())
                                        .ok()
                                        .lines()
                                        .findFirst()
                                        .orElseThrow()));
                        Pause.of(Duration.ofMillis(200));
                    }
                },
                task -> new Thread(task).start());
    }

    List<String> approved() {
        return approved;
    }

    @Override
    public void close() {
        working.set(false);
        work.join();
    }
}
