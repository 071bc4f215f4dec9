package io.coseal.wire.statement;

/** A key's preprocessed attempts at one node: those that are ready, and those spent in the groups that are open. */
public record PoolLevel(String key, long ready, long spent) {
    public PoolLevel plus(PoolLevel other) {
        return new PoolLevel(key, ready + other.ready, spent + other.spent);
    }
}
