package io.coseal.signer.ca;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.signer.x509.Profiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaSettingsTest {
    private Path file;
    private Path lastGood;

    @BeforeEach
    void write(@TempDir Path folder) {
        file = folder.resolve("profiles.json");
        lastGood = folder.resolve("last-good.json");
        Profiles.writeDefaults(file);
    }

    @Test
    void aTypoIsReportedAndTheLastGoodProfilesStayInForceAcrossARestart() throws IOException {
        CaSettings settings = new CaSettings(file, lastGood, "");
        String edited = Files.readString(file).replace("168", "100");
        Files.writeString(file, edited);
        settings.saveLastGood();
        Files.writeString(file, edited.replace("ocspValidMinutes", "ocspValidMinuts"));
        settings.saveLastGood();

        assertThat(List.of(settings, new CaSettings(file, lastGood, ""))).allSatisfy(each -> {
            assertThat(each.profiles().crlValidHours()).isEqualTo(100);
            assertThat(each.profilesFault().orElseThrow()).contains("profiles.json", "ocspValidMinuts");
        });
        Files.writeString(file, edited);
        assertThat(settings.profilesFault()).isEmpty();
    }

    @Test
    void withNoGoodProfilesEverTheServiceDoesNotStart() throws IOException {
        Files.writeString(file, "{");
        assertThatThrownBy(() -> new CaSettings(file, lastGood, "")).hasMessageContaining("profiles.json");
    }
}
