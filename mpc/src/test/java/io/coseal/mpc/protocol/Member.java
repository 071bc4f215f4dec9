package io.coseal.mpc.protocol;

import io.coseal.core.FullPublicKey;
import io.coseal.mpc.TrustSchemes;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.testing.RecordingEngine;
import io.coseal.mpc.testing.Simulation;
import io.coseal.wire.statement.TrustModel;
import java.util.List;
import java.util.Optional;

/** One member of a signing set, with preprocessing and signing on a single lane so that runs are repeatable. */
final class Member {
    static final int WIDTH = 4;

    final RecordingEngine engine;
    final FastSigning signing;
    private final FullPublicKey key;
    private long serial;

    Member(Links links, NodeSet set, KeyShare share) {
        this(links, new Committee(set, TrustSchemes.of(TrustModel.MAJORITY), set.size() / 2), share, false);
    }

    Member(Links links, Committee set, KeyShare share, boolean toClientOnly) {
        engine = new RecordingEngine(set.group(links, Simulation.TASK).only(links));
        key = share.publicKey();
        signing = new FastSigning(
                new SignatureRelease(engine, new MessageRounds(links, set.members()), toClientOnly),
                Simulation.TASK,
                share.loadInto(engine));
    }

    Presignatures presign() {
        return Presignatures.make(engine, key, serial++, 1, WIDTH).get(0);
    }

    byte[] sign(byte[] mu) {
        return signing.sign(mu, false, this::presign, () -> {});
    }

    Optional<byte[]> attempt(byte[] mu, Presignatures batch, Runnable beforeRelease) {
        return signing.attempt(List.of(new SigningTask(mu, false, beforeRelease)), batch)
                .get(0);
    }
}
