package io.coseal.wire.x509;

import io.coseal.wire.Problem;
import java.util.Arrays;
import org.bouncycastle.asn1.BERTags;

/**
 * Measures ASN.1 from a caller before Bouncy Castle sees it. That parser makes an object of every value, and
 * takes more than linear time over long numbers and unsorted sets.
 */
public final class DerLimits {
    public static final int MOST_VALUES = 20_000;
    static final int LARGEST_SET = 64;

    private static final int DEEPEST = 32;
    private static final int LONGEST_OID = 128;

    /** An RSA modulus of 32,768 bits, and its sign. */
    private static final int LONGEST_NUMBER = 4097;

    private final byte[] bytes;
    private final int mostValues;
    private final boolean sorted;
    private int values;

    private DerLimits(byte[] bytes, int mostValues, boolean sorted) {
        this.bytes = bytes;
        this.mostValues = mostValues;
        this.sorted = sorted;
    }

    /**
     * Measures the first value, which may be in BER.
     *
     * @throws CosealException if it is over a limit
     * @throws IllegalArgumentException if it is cut short
     */
    public static void require(byte[] bytes, int mostValues) {
        new DerLimits(bytes, mostValues, false).value(0, bytes.length, 1);
    }

    /** The same, for a value whose sets must be in DER's order. */
    static void requireSorted(byte[] bytes) {
        new DerLimits(bytes, MOST_VALUES, true).value(0, bytes.length, 1);
    }

    /** Gives the end of the value. */
    private int value(int start, int limit, int depth) {
        Der.require(depth <= DEEPEST, "its ASN.1 is nested over " + DEEPEST + " deep");
        if (++values > mostValues) {
            throw Problem.INVALID.because("its ASN.1 has over " + mostValues + " values");
        }
        DerHeader header = DerHeader.at(bytes, start, limit);
        if (header.isConstructed()) {
            return members(header, limit, depth);
        }
        if (header.end() == DerHeader.INDEFINITE) {
            throw new IllegalArgumentException("a primitive value has no length");
        }
        int length = header.end() - header.contents();
        boolean oid = header.tag() == BERTags.OBJECT_IDENTIFIER || header.tag() == BERTags.RELATIVE_OID;
        boolean number = header.tag() == BERTags.INTEGER || header.tag() == BERTags.ENUMERATED;
        Der.require(!oid || length <= LONGEST_OID, "an OID has over " + LONGEST_OID + " octets");
        Der.require(!number || length <= LONGEST_NUMBER, "a number has over " + LONGEST_NUMBER + " octets");
        return header.end();
    }

    private int members(DerHeader header, int limit, int depth) {
        boolean definite = header.end() != DerHeader.INDEFINITE;
        int end = definite ? header.end() : limit;
        int previous = header.contents();
        int at = previous;
        for (int count = 1; definite ? at < end : !isEndMarker(at, end); count++) {
            int next = value(at, end, depth + 1);
            if (header.tag() == DerHeader.SET) {
                Der.require(count <= LARGEST_SET, "a set has over " + LARGEST_SET + " members");
                Der.require(
                        !sorted || Arrays.compareUnsigned(bytes, previous, at, bytes, at, next) <= 0,
                        "a set is not in DER's order");
            }
            previous = at;
            at = next;
        }
        return definite ? end : at + 2;
    }

    private boolean isEndMarker(int at, int limit) {
        return at + 1 < limit && bytes[at] == 0 && bytes[at + 1] == 0;
    }
}
