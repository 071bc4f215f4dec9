package io.coseal.mpc.threshold;

import io.coseal.mpc.circuit.Shape;
import io.coseal.mpc.circuit.Stages;
import io.coseal.mpc.engine.Engine;
import io.coseal.mpc.engine.EngineGroup;
import io.coseal.mpc.engine.Generator;
import io.coseal.mpc.link.Binding;
import io.coseal.mpc.link.Conversation;
import io.coseal.mpc.link.Links;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.link.PeerLostException;
import io.coseal.mpc.link.Step;
import io.coseal.wire.Bytes;
import io.coseal.wire.Json;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** A signing set's session with the provider, and so its MAC keys. Each group has new ones. */
public final class ThresholdGroup implements EngineGroup {
    private final byte[] id;
    private final Request.Session session;
    private final byte[] seed;
    private final Turns turns = new Turns();
    private final Set<String> lanes = new HashSet<>();
    private boolean wiped;

    private ThresholdGroup(byte[] id, Request.Session session, byte[] seed) {
        this.id = id;
        this.session = session;
        this.seed = seed;
    }

    /** @param task the key, epoch and purpose of the group */
    public static ThresholdGroup agree(Links links, Members members, byte[] task) {
        Conversation conversation = new Conversation(links, members);
        conversation.agree(
                "the key, epoch or signing set", Binding.of("threshold task").with(task));
        Binding mixed = Binding.of("threshold group").with(task).with(members);
        conversation.exchange(Step.SEEDS, Generator.freshBytes(Binding.BYTES)).forEach(mixed::with);
        byte[] id = mixed.digest();
        conversation.echo("identifiers", Binding.of("threshold id").with(id));

        Request.Session session = new Request.Session(
                Bytes.of(Binding.of("provider session").with(id).digest()), members.ids(), Bytes.EMPTY);
        byte[] ticket = Feed.await(links.askProvider(Json.bytes(new Request.Join(session))));
        if (ticket.length != Dealer.TOKEN_BYTES + Binding.BYTES) {
            throw providerDown();
        }
        // A provider that restarted in between would deal seeds that do not fit, and that would look like cheating.
        byte[] token = Arrays.copyOf(ticket, Dealer.TOKEN_BYTES);
        conversation.agree("the provider's session", Binding.of("token").with(token));
        ThresholdGroup group = new ThresholdGroup(
                id, session.under(Bytes.of(token)), Arrays.copyOfRange(ticket, Dealer.TOKEN_BYTES, ticket.length));
        Arrays.fill(ticket, (byte) 0);
        return group;
    }

    static PeerLostException providerDown() {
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
        Conversation conversation = new Conversation(links, new Members(session.members()));
        MacKeys keys = MacKeys.of(seed);
        // The provider never sees the identifier, so this coin is the nodes' alone.
        Generator coin = new Generator(Binding.of("nodes' coin").with(id).with(lane));
        return new ThresholdEngine(
                conversation,
                keys,
                new Feed(links, session, seed, lane),
                new MacCheck(
                        conversation, keys, turns, Binding.of("lane").with(id).with(lane)),
                coin,
                new Tie(links, session, turns));
    }

    /** Stages that the provider garbles, for one of this group's engines. A group has them once. */
    public synchronized Stages garbled(Engine engine, Links links, Shape shape) {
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
    record Tie(Links links, Request.Session session, Turns turns) {
        boolean isAlive() {
            try {
                return Feed.await(links.askProvider(Json.bytes(new Request.Probe(session)))).length == 1;
            } catch (PeerLostException e) {
                return false;
            }
        }

        /** Only the corrected member still needs the provider, so it says when the session is over. */
        @SuppressWarnings("FutureReturnValueIgnored")
        void end() {
            turns.end();
            if (links.self() == session.corrected()) {
                links.askProvider(Json.bytes(new Request.Leave(session)));
            }
        }
    }
}
