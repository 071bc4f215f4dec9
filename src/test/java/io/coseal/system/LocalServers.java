package io.coseal.system;

import io.coseal.signer.cluster.HomeFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Four nodes and a service in the test's own process, started once, and whole again before each test. */
final class LocalServers implements ParameterResolver {
    record Running(Operator operator, Servers servers) implements AutoCloseable {
        static Running start(Path folder, Clock clock, String options) {
            Operator operator = new Operator(new HomeFolder(folder, clock));
            operator.run("cluster init " + options).ok();
            Servers servers = new Servers(operator.home());
            servers.up();
            return new Running(operator, servers);
        }

        @Override
        public void close() throws IOException {
            servers.close();
            org.springframework.util.FileSystemUtils.deleteRecursively(
                    operator.home().path());
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return List.of(Operator.class, Servers.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Running running = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Running.class, type -> create(), Running.class);
        running.servers.up();
        return parameter.getParameter().getType() == Operator.class ? running.operator : running.servers;
    }

    private static Running create() {
        try {
            return Running.start(Files.createTempDirectory("coseal-test-"), Clock.systemUTC(), "--nodes 4");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
