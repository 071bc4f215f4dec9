package io.coseal.wire.x509;

import java.util.Arrays;
import org.bouncycastle.asn1.BERTags;

/**
 * Where one ASN.1 value lies in an array, found without reading or copying its contents.
 *
 * @param tag the first octet
 * @param end {@link #INDEFINITE} if a marker ends the value, as BER allows
 */
public record DerHeader(int tag, int start, int contents, int end) {
    static final int INDEFINITE = -1;
    static final int SEQUENCE = BERTags.CONSTRUCTED | BERTags.SEQUENCE;
    static final int SET = BERTags.CONSTRUCTED | BERTags.SET;

    private static final int LONG_TAG = 0x1f;
    private static final int LONG_FORM = 0x80;

    /** @throws IllegalArgumentException if the value does not end by the limit */
    public static DerHeader at(byte[] bytes, int start, int limit) {
        int at = start;
        int tag = octet(bytes, at++, limit);
        boolean more = (tag & LONG_TAG) == LONG_TAG;
        while (more) {
            more = octet(bytes, at++, limit) >= LONG_FORM;
        }
        int first = octet(bytes, at++, limit);
        if (first == LONG_FORM) {
            return new DerHeader(tag, start, at, INDEFINITE);
        }
        long length = first < LONG_FORM ? first : 0;
        for (int left = first - LONG_FORM; left > 0 && length <= limit; left--) {
            length = length << Byte.SIZE | octet(bytes, at++, limit);
        }
        if (length > limit - at) {
            throw cutShort();
        }
        return new DerHeader(tag, start, at, at + (int) length);
    }

    /** The same, for a value with a short tag, whose length must be in DER's one form. */
    static DerHeader strictlyAt(byte[] bytes, int start, int limit) {
        DerHeader header = at(bytes, start, limit);
        int length = header.end - header.contents;
        int lengthOctets = length < LONG_FORM ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
        if (header.end == INDEFINITE || header.contents != start + 2 + lengthOctets) {
            throw new IllegalArgumentException("a length is not in DER");
        }
        return header;
    }

    boolean isConstructed() {
        return (tag & BERTags.CONSTRUCTED) != 0;
    }

    int size() {
        return end - start;
    }

    public byte[] copy(byte[] bytes) {
        return Arrays.copyOfRange(bytes, start, end);
    }

    private static int octet(byte[] bytes, int at, int limit) {
        if (at >= limit) {
            throw cutShort();
        }
        return bytes[at] & 0xff;
    }

    private static IllegalArgumentException cutShort() {
        return new IllegalArgumentException("a value is cut short");
    }
}
