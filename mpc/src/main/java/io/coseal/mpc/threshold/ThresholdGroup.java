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
import io.coseal.mpc.link.Step;
import java.util.HashSet;
import java.util.Set;

/** A signing set's identifier and supply of preprocessing, and so its MAC keys. Each group has new ones. */
public final class ThresholdGroup implements EngineGroup, StageEvaluator.Garbling {
    private final byte[] id;
    private final NodeSet members;
    private final PreprocessingSource.Session session;
    private final MacCheckLock checkLock = new MacCheckLock();
    private final Set<String> lanes = new HashSet<>(Set.of(PreprocessingSource.Session.TEST_LANE));
    private boolean wiped;

    private ThresholdGroup(byte[] id, NodeSet members, PreprocessingSource.Session session) {
        this.id = id;
        this.session = session;
        this.members = members;
    }

    /** @param task the key, epoch and purpose of the group */
    public static ThresholdGroup agree(Links links, NodeSet members, byte[] task, PreprocessingSource.Factory source) {
        MessageRounds rounds = new MessageRounds(links, members);
        rounds.agree(
                "the key, epoch or signing set",
                LabelledHash.of("threshold task").with(task));
        LabelledHash mixed = LabelledHash.of("threshold group").with(task).with(members);
        rounds.exchange(Step.SEEDS, Prg.freshBytes(LabelledHash.BYTES)).forEach(mixed::with);
        byte[] id = mixed.digest();
        rounds.echo("identifiers", LabelledHash.of("threshold id").with(id));

        ThresholdGroup group = new ThresholdGroup(id, members, source.open(rounds, links, id));
        MacKeys keys = group.session.macKeys();
        try {
            group.session.testMacKeys(links, group.opener(rounds, keys, PreprocessingSource.Session.TEST_LANE));
            return group;
        } catch (RuntimeException e) {
            group.wipe();
            throw e;
        } finally {
            keys.wipe();
        }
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
        MessageRounds rounds = new MessageRounds(links, members);
        MacKeys keys = session.macKeys();
        CheckedOpener opener = opener(rounds, keys, lane);
        // The provider never sees the identifier, so this coin is the nodes' alone.
        Prg coin = new Prg(LabelledHash.of("nodes' coin").with(id).with(lane));
        return new ThresholdEngine(rounds, keys, session.lane(links, lane, opener), opener, coin, checkLock);
    }

    @Override
    public synchronized StageEvaluator garbled(Engine engine, Links links, BatchShape shape) {
        if (wiped || !lanes.add("garbled stages") || !(session instanceof StageEvaluator.Garbling provider)) {
            throw new IllegalStateException("a garbled circuit is evaluated once, and comes from a provider");
        }
        return provider.garbled(engine, links, shape);
    }

    @Override
    public synchronized void wipe() {
        wiped = true;
        session.wipe();
    }

    private CheckedOpener opener(MessageRounds rounds, MacKeys keys, String lane) {
        return new CheckedOpener(
                rounds,
                new MacCheck(
                        rounds,
                        keys,
                        checkLock,
                        LabelledHash.of("lane").with(id).with(lane)));
    }
}
