package io.coseal.custodian;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.testing.Founding;
import io.coseal.mpc.testing.Simulation;
import io.coseal.node.sitting.Sitting;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.Algorithm;
import io.coseal.wire.statement.Act;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.KeySpec;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.TrustModel;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CustodianStoreTest {
    @Test
    void whatOneCustodianSealedDoesNotOpenUnderAnotherKey(@TempDir Path folder) {
        Founding cluster = Founding.of(3);
        KeySpec spec =
                new KeySpec(Algorithm.ML_DSA_44, KeySpec.SigningMode.FAST, KeySpec.Purpose.RAW, TrustModel.MAJORITY, 1);
        List<Integer> nodes = List.of(1, 2, 3);
        KeyRecord.Epoch epoch = new KeyRecord.Epoch(1, 1, Instant.EPOCH, Bytes.EMPTY, Bytes.EMPTY, List.of());
        KeyRecord key = new KeyRecord(Bytes.EMPTY, 0, "key", spec, nodes, Bytes.EMPTY, epoch, false, Bytes.EMPTY);
        KeyShare share = Simulation.createKey(ParameterSet.ML_DSA_44, Simulation.allOf(NodeSet.of(1, 2)))
                .get(0);
        Signed approval = cluster.approve("key", 0, new Act.CreateKey(spec, nodes, Optional.empty()));
        Sitting sitting = new Sitting(
                Bytes.EMPTY,
                Bytes.EMPTY,
                Instant.EPOCH,
                Optional.empty(),
                new Sitting.NewEpoch(approval, 1, Instant.EPOCH));
        CustodianStore own =
                new CustodianStore(folder, cluster.custodians().get(0).sealingKey());
        CustodianStore other =
                new CustodianStore(folder, cluster.custodians().get(1).sealingKey());

        own.put(key, share);
        Bytes inbox = own.inboxFor(sitting).publicKey();

        assertThatThrownBy(() -> other.open(key)).hasMessageContaining("is damaged");
        assertThatThrownBy(() -> other.inboxFor(sitting)).hasMessageContaining("is damaged");
        assertThat(own.open(key).values()).isEqualTo(share.values());
        assertThat(own.inboxFor(sitting).publicKey()).isEqualTo(inbox);
    }
}
