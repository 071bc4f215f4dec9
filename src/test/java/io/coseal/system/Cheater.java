package io.coseal.system;

import io.coseal.core.Field;
import io.coseal.mpc.engine.Packing;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.node.store.NodeFolder;
import io.coseal.wire.Bytes;
import io.coseal.wire.crypto.SealedSecret;
import io.coseal.wire.json.DurableFiles;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.Signed;
import java.nio.file.Path;
import javax.crypto.SecretKey;

/** Turns a stopped node into one that computes on a wrong share, as whoever controls it could. */
final class Cheater {
    private record ShareFile(int version, Signed record, Signed charter, Bytes fullPublicKey, SealedSecret share) {}

    private Cheater() {}

    static void shiftShare(NodeFolder node, String key) {
        Path path = node.path().resolve("shares/" + key + ".json");
        ShareFile file = DurableFiles.read(path, ShareFile.class);
        SecretKey sealingKey = LocalIdentity.in(node).sealingKey();
        byte[] binding = LabelledHash.of("stored share")
                .with(node.settings().id())
                .with(file.record.statement().toArray())
                .with(file.charter.statement().toArray())
                .with(file.fullPublicKey.toArray())
                .digest();
        int[] values = Packing.residues(file.share.open(sealingKey, binding).orElseThrow());
        values[0] = Field.add(values[0], 1);
        DurableFiles.write(
                path,
                new ShareFile(
                        file.version,
                        file.record,
                        file.charter,
                        file.fullPublicKey,
                        SealedSecret.of(sealingKey, Packing.bytes(values), binding)));
    }
}
