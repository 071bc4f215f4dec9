package io.coseal.mpc.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coseal.core.FullPublicKey;
import io.coseal.core.ParameterSet;
import io.coseal.mpc.link.Members;
import io.coseal.mpc.protocol.Committee;
import io.coseal.mpc.protocol.KeyCreation;
import io.coseal.mpc.protocol.KeyShare;
import io.coseal.mpc.protocol.SigningGroup;
import io.coseal.mpc.threshold.Dealer;
import io.coseal.wire.KeySpec;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** A freshly generated key, and one group that signs with it. Each share stays with its own party. */
public final class InProcessSigner implements AutoCloseable {
    private static final byte[] TASK = "in-process".getBytes(UTF_8);

    private final AtomicLong providerBytes = new AtomicLong();
    private final Parties parties;
    private final FullPublicKey publicKey;
    private final List<SigningGroup> groups;

    public InProcessSigner(ParameterSet params, KeySpec.SigningMode mode, Committee committee) {
        List<KeyShare> shares = createKey(params, mode, committee);
        publicKey = shares.get(0).publicKey();
        Members signers = committee.firstSigningSet();
        Dealer dealer = new Dealer();
        parties = new Parties(signers, (member, request) -> {
            byte[] answer = dealer.answer(member, request);
            providerBytes.addAndGet(answer.length);
            return answer;
        });
        groups = parties.run(i -> new SigningGroup(
                parties.runs().get(i),
                new SigningGroup.Plan(committee.firstSigners(), mode, false, TASK, Duration.ZERO),
                shares.get(i),
                e -> {}));
        shares.forEach(KeyShare::wipe);
    }

    /** Gives the shares in the committee's order. */
    public static List<KeyShare> createKey(ParameterSet params, KeySpec.SigningMode mode, Committee committee) {
        try (Parties all = new Parties(committee.members())) {
            return all.run(i -> KeyCreation.generate(all.runs().get(i).lane(0), committee, params, mode, TASK)
                    .share()
                    .orElseThrow());
        }
    }

    public FullPublicKey publicKey() {
        return publicKey;
    }

    public byte[] sign(byte[] message) {
        return parties.run(i -> groups.get(i).sign(publicKey.mu(new byte[0], message), false, () -> {}))
                .get(0);
    }

    /** Running totals. Bytes and signing time are means over the parties. */
    Counters counters() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        SigningGroup group = groups.get(0);
        return new Counters(
                group.attemptsMade(),
                group.attemptsSpent(),
                group.attemptsSpent() / group.width(),
                parties.runs().get(0).lane(SigningGroup.SIGNING_LANE).rounds(),
                meanBytes(SigningGroup.SIGNING_LANE),
                meanBytes(SigningGroup.PREPROCESSING_LANE),
                providerBytes.get(),
                parties.run(i -> threads.getCurrentThreadCpuTime()).stream()
                        .collect(Collectors.averagingLong(nanos -> nanos)));
    }

    @Override
    public void close() {
        groups.forEach(SigningGroup::close);
        parties.close();
    }

    private double meanBytes(int lane) {
        return parties.runs().stream()
                .collect(Collectors.averagingLong(run -> run.lane(lane).bytesSent()));
    }

    record Counters(
            long attemptsMade,
            long attemptsSpent,
            long batches,
            long onlineRounds,
            double onlineBytes,
            double offlineBytes,
            long providerBytes,
            double onlineNanos) {}
}
