package io.coseal.core;

import static org.assertj.core.api.Assertions.assertThat;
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
        skipUnless(present, howToGetIt);
    }

    /** The public test vectors are not part of the project. Without their folder a test is skipped, even in CI. */
    public static Path vectors(String name) {
        Path folder = Path.of(System.getProperty("coseal.vectors", "../../shared/vectors"));
        skipUnless(
                Files.isDirectory(folder),
                "it needs the public test vector " + name + ". Name their folder with -Dcoseal.vectors=DIR.");
        assertThat(folder.resolve(name)).exists();
        return folder.resolve(name);
    }

    private static void skipUnless(boolean present, String why) {
        if (!present) {
            System.err.println("Skipped: " + why);
        }
        assumeTrue(present, why);
    }
}
