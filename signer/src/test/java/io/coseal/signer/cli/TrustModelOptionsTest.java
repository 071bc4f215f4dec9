package io.coseal.signer.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.wire.statement.Preprocessing;
import io.coseal.wire.statement.TrustModel;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class TrustModelOptionsTest {
    @ParameterizedTest
    @CsvSource({
        "--trust threshold, MAJORITY, NODES, THRESHOLD_NODES",
        "--trust threshold, MAJORITY, PROVIDER, THRESHOLD",
        "--threshold 3, MAJORITY, NODES, THRESHOLD_NODES",
        "--trust custodian, MAJORITY, NODES, CUSTODIAN_NODES",
        "--trust threshold --preprocessing nodes, MAJORITY, PROVIDER, THRESHOLD_NODES",
        "--trust threshold --preprocessing provider, MAJORITY, NODES, THRESHOLD",
        "--trust threshold-nodes, THRESHOLD, PROVIDER, THRESHOLD_NODES",
        "--trust threshold --threshold 3, THRESHOLD_NODES, PROVIDER, THRESHOLD_NODES",
        "--preprocessing provider, CUSTODIAN_NODES, PROVIDER, CUSTODIAN",
        "--trust majority, THRESHOLD_NODES, NODES, MAJORITY"
    })
    void theSourceIsTheOptionsOrElseTheKeysOrElseTheClusters(
            String line, TrustModel usual, Preprocessing ofCluster, TrustModel chosen) {
        assertThat(parsed(line).model(usual, ofCluster)).isEqualTo(chosen);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--preprocessing nodes", "--trust combiner --preprocessing provider"})
    void otherModelsHaveNoSource(String line) {
        assertThatThrownBy(() -> parsed(line).model(TrustModel.MAJORITY, Preprocessing.NODES))
                .hasMessageContaining("--preprocessing goes with");
    }

    private static TrustModelOptions parsed(String line) {
        TrustModelOptions options = new TrustModelOptions();
        new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true).parseArgs(line.split(" "));
        return options;
    }
}
