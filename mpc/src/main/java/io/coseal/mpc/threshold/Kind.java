package io.coseal.mpc.threshold;

import io.coseal.core.Field;

/** The chunks that a provider deals. Each has a fixed size, so a request says nothing but that more is needed. */
enum Kind {
    /** a, then b, then c. */
    TRIPLES(3 * Kind.WORDS, 0),
    BITS(Kind.WORDS, 0),
    /** Values mod q, and their bits slice by slice. */
    MASKS(Field.BITS * Kind.VALUES / Long.SIZE, Kind.VALUES),
    /** Bits, and the same as values mod q. */
    DUAL_BITS(4 * Kind.VALUES / Long.SIZE, 4 * Kind.VALUES),
    RESIDUES(0, Kind.VALUES),
    /** a, then b, then c. */
    PRODUCTS(0, 3 * Kind.VALUES);

    static final int WORDS = 512;
    static final int VALUES = 4096;

    private final int words;
    private final int values;

    Kind(int words, int values) {
        this.words = words;
        this.values = values;
    }

    int words() {
        return words;
    }

    int residues() {
        return values;
    }
}
