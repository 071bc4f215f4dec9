package io.coseal.system;

import java.nio.file.Path;

/** What the build has packaged. */
final class Release {
    static final Path ROOT = Path.of(System.getProperty("coseal.root"));

    private Release() {}

    static Path archive() {
        return ROOT.resolve("signer/target/coseal-release.tar.gz");
    }

    static Path folder() {
        return ROOT.resolve("signer/target/coseal-release/coseal-0.1.0");
    }
}
