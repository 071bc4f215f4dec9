package io.coseal.mpc.provider;

import io.coseal.core.Field;

/** The chunks that a provider deals. Each has a fixed size, so a request says nothing but that more is needed. */
enum ChunkKind {
    /** a, then b, then c. */
    TRIPLES(3 * ChunkKind.WORDS, 0),
    BITS(ChunkKind.WORDS, 0),
    /** Values mod q, and their bits slice by slice. */
    MASKS(Field.BITS * ChunkKind.VALUES / Long.SIZE, ChunkKind.VALUES),
    /** Bits, and the same as values mod q. */
    DUAL_BITS(4 * ChunkKind.VALUES / Long.SIZE, 4 * ChunkKind.VALUES),
    RESIDUES(0, ChunkKind.VALUES),
    /** a, then b, then c. */
    PRODUCTS(0, 3 * ChunkKind.VALUES);

    static final int WORDS = 512;
    static final int VALUES = 4096;

    private final int words;
    private final int values;

    ChunkKind(int words, int values) {
        this.words = words;
        this.values = values;
    }

    public int words() {
        return words;
    }

    public int residues() {
        return values;
    }
}
