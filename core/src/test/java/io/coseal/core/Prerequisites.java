package io.coseal.core;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Things from outside the project that tests need. A missing one skips the test, or fails it in CI. */
public final class Prerequisites {
    private Prerequisites() {}

    public static void require(boolean present, String howToGetIt) {
        if (!present && "true".equals(System.getenv("CI"))) {
            throw new AssertionError(howToGetIt);
        }
        if (!present) {
            System.err.println("Skipped: " + howToGetIt);
        }
        assumeTrue(present, howToGetIt);
    }

    public static Path vectors(String name) {
        Path path = Path.of(System.getProperty("coseal.vectors", "../../shared/vectors"), name);
        require(Files.exists(path), path + " is missing. Name the vectors folder with -Dcoseal.vectors=DIR.");
        return path;
    }
}
