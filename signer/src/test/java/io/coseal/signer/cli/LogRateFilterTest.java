package io.coseal.signer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LogRateFilterTest {
    @Test
    void aFloodOfLinesIsCutShortAndHidesNoOtherWarning() {
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        PrintStream original = System.err;
        System.setErr(new PrintStream(written, true, UTF_8));
        try {
            IntStream.range(0, 20_000)
                    .forEach(i -> LoggerFactory.getLogger("io.coseal.Flooded").info("refused"));
            LoggerFactory.getLogger("io.coseal.Flooded").warn("another level");
            LoggerFactory.getLogger("io.coseal.Other").info("another class");
        } finally {
            System.setErr(original);
        }

        assertThat(written.toString(UTF_8)).contains("another level", "another class");
        assertThat(written.toString(UTF_8).lines().count()).isBetween((long) LogRateFilter.LINES_A_MINUTE, 2000L);
    }
}
