package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.BatchShape;
import io.coseal.mpc.circuit.StageEvaluator;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Prg;
import io.coseal.mpc.link.LabelledHash;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.MessageRounds;
import io.coseal.mpc.link.NodeSet;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.mpc.provider.GarbledStages;
import io.coseal.mpc.provider.ProviderDealer;
import io.coseal.mpc.provider.ProviderRequest;
import io.coseal.mpc.provider.ProviderSource;
import io.coseal.wire.Bytes;
import io.coseal.wire.json.Json;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** A signing set's session with the provider, and so its MAC keys. Each group has new ones. */
public final class ThresholdGroup implements EngineGroup {
    private final byte[] id;
    private final ProviderRequest.Session session;
    private final byte[] seed;
    private final MacCheckLock checkLock = new MacCheckLock();
    private final Set<String> lanes = new HashSet<>();
    private boolean wiped;

    private ThresholdGroup(byte[] id, ProviderRequest.Session session, byte[] seed) {
        this.id = id;
        this.session = session;
        this.seed = seed;
    }

    /** @param task the key, epoch and purpose of the group */
    public static ThresholdGroup agree(Links links, NodeSet members, byte[] task) {
        MessageRounds rounds = new MessageRounds(links, members);
        rounds.agree(
                "the key, epoch or signing set",
                LabelledHash.of("threshold task").with(task));
        LabelledHash mixed = LabelledHash.of("threshold group").with(task).with(members);
        rounds.exchange(Step.SEEDS, Prg.freshBytes(LabelledHash.BYTES)).forEach(mixed::with);
        byte[] id = mixed.digest();
        rounds.echo("identifiers", LabelledHash.of("threshold id").with(id));

        ProviderRequest.Session session = new ProviderRequest.Session(
                Bytes.of(LabelledHash.of("provider session").with(id).digest()), members.ids(), Bytes.EMPTY);
        byte[] ticket = ProviderSource.await(links.askProvider(Json.bytes(new ProviderRequest.Join(session))));
        if (ticket.length != ProviderDealer.TOKEN_BYTES + LabelledHash.BYTES) {
            throw providerDown();
        }
        // A provider that restarted in between would deal seeds that do not fit, and that would look like cheating.
        byte[] token = Arrays.copyOf(ticket, ProviderDealer.TOKEN_BYTES);
        rounds.agree("the provider's session", LabelledHash.of("token").with(token));
        ThresholdGroup group = new ThresholdGroup(
                id,
                session.under(Bytes.of(token)),
                Arrays.copyOfRange(ticket, ProviderDealer.TOKEN_BYTES, ticket.length));
        Arrays.fill(ticket, (byte) 0);
        return group;
    }

    public static PeerLostException providerDown() {
        return new PeerLostException("the provider is down, or has restarted");
    }

    @Override
    public byte[] id() {
        return id.clone();
    }

    @Override
    public synchronized Engine engine(Links links, String lane) {
        if (wiped || !lanes.add(lane)) {
            throw new IllegalStateException("lane " + lane + " is taken");
        }
        MessageRounds rounds = new MessageRounds(links, new NodeSet(session.members()));
        MacKeys keys = MacKeys.of(seed);
        // The provider never sees the identifier, so this coin is the nodes' alone.
        Prg coin = new Prg(LabelledHash.of("nodes' coin").with(id).with(lane));
        return new ThresholdEngine(
                rounds,
                keys,
                new ProviderSource(links, session, seed, lane),
                new MacCheck(
                        rounds,
                        keys,
                        checkLock,
                        LabelledHash.of("lane").with(id).with(lane)),
                coin,
                new Tie(links, session, checkLock));
    }

    /** Stages that the provider garbles, for one of this group's engines. A group has them once. */
    public synchronized StageEvaluator garbled(Engine engine, Links links, BatchShape shape) {
        if (wiped || !lanes.add("garbled stages")) {
            throw new IllegalStateException("a garbled circuit is evaluated once");
        }
        return new GarbledStages(engine, links, session, seed.clone(), shape);
    }

    @Override
    public synchronized void wipe() {
        wiped = true;
        Arrays.fill(seed, (byte) 0);
    }

    /** What a lane needs to ask after the session, and to end it. */
    record Tie(Links links, ProviderRequest.Session session, MacCheckLock turns) {
        boolean isAlive() {
            try {
                return ProviderSource.await(links.askProvider(Json.bytes(new ProviderRequest.Probe(session)))).length
                        == 1;
            } catch (PeerLostException e) {
                return false;
            }
        }

        /** Only the corrected member still needs the provider, so it says when the session is over. */
        @SuppressWarnings("FutureReturnValueIgnored")
        void end() {
            turns.end();
            if (links.self() == session.corrected()) {
                links.askProvider(Json.bytes(new ProviderRequest.Leave(session)));
            }
        }
    }
}
