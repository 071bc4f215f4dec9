package io.coseal.mpc.link;

/** The messages that are not part of opening a shared value. */
public enum Step implements Topic {
    /** A digest of what the sender was asked to do. */
    AGREEMENT,
    /** A digest of what the sender received. */
    ECHO,
    /** The sender's contributions to a group's identifier and seeds. */
    SEEDS,
    /** Masked shares of products, on their way to a king. */
    PRODUCT_SHARES,
    /** The masked products that a king added up. */
    PRODUCTS,
    /** A dealer's new shares of its old share. */
    DEAL,
    COIN_COMMITMENT,
    COIN_REVEAL,
    /** ρ and t, for nodes that were not there when they were opened. */
    ANNOUNCEMENT,
    /** How the sender would like attempts to run: how many side by side, and whether garbled. */
    WIDTH,
    MAC_COMMITMENT,
    MAC_REVEAL,
    /** Whether the sender can reach the provider. */
    SUPPLY,
    /** Whether the client has its signature. */
    RECEIPT,
    /** Tells the combiner of a run. */
    SUMMONS,
    NONCE_COMMITMENT,
    /** A signer's share of a pad, under masks that cancel. */
    MASKED_PAD,
    CHALLENGES,
    /** A signer's responses, which only the combiner sees. */
    RESPONSE_SHARES,
    /** What a signer shows the combiner after a check has failed. */
    EVIDENCE,
    /** The combiner ends a run, and says why. */
    RULING,
    /** A member's shares of a garbled circuit's input labels, for the evaluator. */
    LABELS,
    /** A receiver's pairs of ML-KEM keys, one pair for each base transfer. */
    TRANSFER_KEYS,
    /** The sender's encapsulations to those. */
    TRANSFER_CIPHERTEXTS,
    /** What lets a verifier rebuild all leaves but one of each tree of seeds. */
    SEED_TREES,
    /** A holder's values, under the sum of each digit's streams. */
    CORRECTIONS,
    /** A verifier's share of a factor, of which the holder gets its product with a bit. */
    CROSS_TERMS,
    /** The two coefficients that prove a holder's products, for each MAC key. */
    PRODUCT_PROOF,
    /** Which of several requests the sender has admitted. */
    ADMITTED;

    @Override
    @SuppressWarnings("EnumOrdinal") // A test pins the codes.
    public int code() {
        return ordinal();
    }
}
