package io.coseal.mpc.engine;

import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.testing.Simulation;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class EngineContractWithoutProviderTest extends EngineContractTest {
    static Stream<Committee> signingSets() {
        return Stream.of(NodeSet.of(2, 6), NodeSet.of(1, 3, 4)).map(Simulation::withoutProvider);
    }
}
