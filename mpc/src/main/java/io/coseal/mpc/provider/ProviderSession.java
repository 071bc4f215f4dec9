package io.coseal.mpc.provider;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.threshold.CheckedOpener;
import io.coseal.mpc.threshold.MacKeys;
import io.coseal.mpc.threshold.PreprocessingSource;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import java.util.Arrays;

/** A group's session with the provider, and this member's seed in it. */
public final class ProviderSession implements PreprocessingSource.Session, StageEvaluator.Garbling {
    private final ProviderRequest.Session session;
    private final byte[] seed;

    private ProviderSession(ProviderRequest.Session session, byte[] seed) {
        this.session = session;
        this.seed = seed;
    }

    public static ProviderSession open(MessageRounds rounds, Links links, byte[] id) {
        ProviderRequest.Session session = new ProviderRequest.Session(
                Bytes.of(LabelledHash.of("provider session").with(id).digest()),
                rounds.members().ids(),
                Bytes.EMPTY);
        byte[] ticket = ProviderPreprocessing.await(links.askProvider(Json.bytes(new ProviderRequest.Join(session))));
        if (ticket.length != ProviderDealer.TOKEN_BYTES + LabelledHash.BYTES) {
            throw providerDown();
        }
        // A provider that restarted in between would deal seeds that do not fit, and that would look like cheating.
        byte[] token = Arrays.copyOf(ticket, ProviderDealer.TOKEN_BYTES);
        rounds.agree("the provider's session", LabelledHash.of("token").with(token));

        byte[] seed = Arrays.copyOfRange(ticket, ProviderDealer.TOKEN_BYTES, ticket.length);
        Arrays.fill(ticket, (byte) 0);
        return new ProviderSession(session.under(Bytes.of(token)), seed);
    }

    static PeerLostException providerDown() {
        return new PeerLostException("the provider is down, or has restarted");
    }

    @Override
    public MacKeys macKeys() {
        return MacKeys.of(seed);
    }

    @Override
    public PreprocessingSource lane(Links links, String name, CheckedOpener opener) {
        return new ProviderPreprocessing(links, session, seed, name);
    }

    @Override
    public StageEvaluator garbled(Engine engine, Links links, BatchShape shape) {
        return new GarbledEvaluator(engine, links, session, seed.clone(), shape);
    }

    @Override
    public void wipe() {
        Arrays.fill(seed, (byte) 0);
    }
}
