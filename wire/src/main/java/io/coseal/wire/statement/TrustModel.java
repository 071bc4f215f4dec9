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
    COMBINER(Helper.COMBINER);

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
        return this == CUSTODIAN;
    }

    public int signers(int tolerance) {
        return needsHonestMajority() ? 2 * tolerance + 1 : tolerance + 1;
    }

    /** A reshare passes shares from one engine to another. */
    boolean canMoveTo(TrustModel other) {
        return this == other || Stream.of(this, other).noneMatch(model -> model.isOffline() || model.helperSeesKey());
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
