package io.coseal.wire.statement;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What clients, the service and nodes must all know of a trust model. Its protocols are a {@code TrustScheme}. */
public enum TrustModel {
    /** Any 2t + 1 of N. The others need only t + 1. */
    MAJORITY(null),
    THRESHOLD(Helper.PROVIDER),
    /** Custodians lend their shares to two nodes, which sign once as under {@link #THRESHOLD}. */
    CUSTODIAN(Helper.PROVIDER),
    COMBINER(Helper.COMBINER),
    /** {@link #THRESHOLD}, with preprocessing by the nodes. */
    THRESHOLD_NODES(null),
    /** {@link #CUSTODIAN}, with preprocessing by the two computing nodes. */
    CUSTODIAN_NODES(null);

    private final @Nullable Helper helper;

    TrustModel(@Nullable Helper helper) {
        this.helper = helper;
    }

    public Optional<Helper> helper() {
        return Optional.ofNullable(helper);
    }

    public boolean helperSeesKey() {
        return helper != null && helper.seesKey();
    }

    public boolean needsHonestMajority() {
        return this == MAJORITY;
    }

    /** Whether people hold the shares, so that each use of the key takes a sitting. */
    public boolean isOffline() {
        return this == CUSTODIAN || this == CUSTODIAN_NODES;
    }

    /** Empty where there is no choice. */
    public Optional<Preprocessing> preprocessing() {
        return switch (this) {
            case THRESHOLD, CUSTODIAN -> Optional.of(Preprocessing.PROVIDER);
            case THRESHOLD_NODES, CUSTODIAN_NODES -> Optional.of(Preprocessing.NODES);
            case MAJORITY, COMBINER -> Optional.empty();
        };
    }

    /** The same model with that source, if it has the choice. */
    public TrustModel with(Preprocessing source) {
        return switch (this) {
            case THRESHOLD, THRESHOLD_NODES -> source == Preprocessing.NODES ? THRESHOLD_NODES : THRESHOLD;
            case CUSTODIAN, CUSTODIAN_NODES -> source == Preprocessing.NODES ? CUSTODIAN_NODES : CUSTODIAN;
            case MAJORITY, COMBINER -> this;
        };
    }

    /** Whether they differ at most in their source. */
    public boolean isFormOf(TrustModel other) {
        return with(Preprocessing.PROVIDER) == other.with(Preprocessing.PROVIDER);
    }

    /** Such a key takes seconds for each signature, and is unknown to the first release. */
    public boolean usesObliviousTransfer() {
        return preprocessing().equals(Optional.of(Preprocessing.NODES));
    }

    /** Whether anyone but the nodes can make a check fail. */
    public boolean reliesOnOthers() {
        return helper != null || isOffline();
    }

    public int signers(int tolerance) {
        return needsHonestMajority() ? 2 * tolerance + 1 : tolerance + 1;
    }

    /** A reshare passes shares from one engine to another. */
    boolean canMoveTo(TrustModel other) {
        return isFormOf(other) || Stream.of(this, other).noneMatch(model -> model.isOffline() || model.helperSeesKey());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
