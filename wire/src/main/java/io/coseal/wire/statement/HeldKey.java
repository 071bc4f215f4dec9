package io.coseal.wire.statement;

/**
 * A key as a node holds it: its signed record, and the approvals behind that.
 *
 * @param terms the approved proposal that set the key's policy last, or else the one that made the key */
public record HeldKey(Signed key, Signed charter, Signed terms) {
    public KeyRecord record() {
        return key.unverified(KeyRecord.class);
    }

    public boolean isSameAs(HeldKey other) {
        return key.saysTheSameAs(other.key) && terms.saysTheSameAs(other.terms);
    }

    public long termsSequence() {
        return terms.unverified(Proposal.class).sequence();
    }
}
