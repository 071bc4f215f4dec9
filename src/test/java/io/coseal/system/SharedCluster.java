package io.coseal.system;

import io.coseal.signer.cluster.HomeFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Four node processes and a service, started once, and whole again before each test. */
final class SharedCluster implements ParameterResolver {
    private record Running(Operator operator) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            operator.cluster().down();
            org.springframework.util.FileSystemUtils.deleteRecursively(
                    operator.home().path());
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Operator.class;
    }

    @Override
    public Operator resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Operator operator = context.getRoot()
                .getStore(Namespace.GLOBAL)
                .getOrComputeIfAbsent(Running.class, type -> create(), Running.class)
                .operator;
        operator.cluster().up();
        return operator;
    }

    private static Running create() {
        try {
            Operator operator = new Operator(new HomeFolder(Files.createTempDirectory("coseal-test-")));
            operator.run("cluster init").ok();
            return new Running(operator);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
