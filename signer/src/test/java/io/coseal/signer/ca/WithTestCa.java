package io.coseal.signer.ca;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a new {@link TestCa}. */
abstract class WithTestCa {
    TestCa ca;

    @BeforeEach
    void create(@TempDir Path folder) {
        ca = new TestCa(folder);
    }

    @AfterEach
    void close() {
        ca.close();
    }
}
