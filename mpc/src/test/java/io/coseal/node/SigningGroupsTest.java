package io.coseal.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.coseal.node.call.Call;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.HeldKey;
import io.coseal.wire.statement.Signed;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SigningGroupsTest {
    @Test
    void aGroupWhoseEpochEndsWhileItIsSetUpDoesNotStayOpen(@TempDir Path folder) {
        List<Integer> nodes = List.of(1, 2, 3);
        try (Lab lab = new Lab(folder)) {
            HeldKey first = lab.create("key", Lab.SPEC, nodes, Optional.empty());
            Signed next = Lab.merge(lab.attest(nodes, Lab.reshare(first, new Act.Refresh(), nodes, 2), Lab.Fault.NONE));

            lab.network().setBackground((from, index, message) -> {
                if (from == 1 && index == 0) {
                    lab.call(1, new Call.CommitKey(next, Optional.empty()));
                }
                return List.of(message);
            });
            lab.openGroup(Lab.recordOf(first.key()), nodes, Lab.Fault.NONE);

            assertThat(lab.health(1).stocks()).isEmpty();
        }
    }
}
