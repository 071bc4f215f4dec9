package io.coseal.signer.nodes;

import io.coseal.signer.ca.KeySigner;
import io.coseal.signer.store.SittingRepository;
import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.crypto.SignOptions;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.roster.LocalIdentity;
import io.coseal.wire.statement.KeyRecord;
import io.coseal.wire.statement.Signed;
import io.coseal.wire.statement.Statement;
import java.time.Clock;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;

/**
 * A key that the nodes hold, or that custodians lend to them.
 *
 * @param request a requester's signed word; without one, the service asks in its own name, which only a {@code ca} key takes
 * @param approval the administrators', for what policy alone does not allow
 */
public record ClusterKeySigner(Source source, KeyRecord key, Optional<Signed> request, Optional<Signed> approval)
        implements KeySigner {
    @Component
    public record Source(
            KeyRegistry keys,
            SigningCoordinator coordinator,
            SittingRequests sittings,
            LocalIdentity local,
            Clock clock)
            implements KeySigner.Source {
        @Override
        public KeySigner signerOf(String key) {
            return signerOf(key, Optional.empty(), Optional.empty());
        }

        public KeySigner signerOf(String key, Optional<Signed> request, Optional<Signed> approval) {
            return new ClusterKeySigner(this, keys.get(key), request, approval);
        }
    }

    @Override
    public Optional<Policy> policy() {
        return source.keys.policy(key.name());
    }

    @Override
    public void requireRoom() {
        source.coordinator.requireRoom(key.name());
    }

    @Override
    public Bytes sign(Bytes toBeSigned, Runnable onDoubt) {
        SigningOrder order = orderFor(toBeSigned.toArray());
        return isOffline() ? source.sittings.signature(order) : source.coordinator.sign(order, onDoubt);
    }

    @Override
    public CosealException requestCrl(String ca, long revision, Supplier<CrlDraft> draft) {
        return source.sittings.ask("crl " + ca + " " + revision, () -> {
            CrlDraft made = draft.get();
            return new SittingRequests.Request(
                    orderFor(made.toBeSigned().toArray()), new SittingRepository.ForCrl(made.address(), made.crl()));
        });
    }

    private SigningOrder orderFor(byte[] message) {
        Signed asked = request.orElseGet(() -> source.local.sign(Statement.SignRequest.of(
                key.cluster(), key.name(), message, SignOptions.USUAL, source.clock.instant())));
        return new SigningOrder(key, asked, approval, message);
    }
}
