package io.coseal.wire.x509;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.x509.Extensions;
import org.jspecify.annotations.Nullable;

/** Strict parsing, so that a node and a relying party cannot read the same bytes differently. */
public final class Der {
    private Der() {}

    /**
     * @throws IllegalArgumentException unless the bytes are exactly one value in DER
     * @throws CosealException if it is over one of the {@link DerLimits}
     */
    public static ASN1Primitive parse(byte[] bytes) {
        ASN1Primitive value = read(bytes);
        if (!Arrays.equals(encode(value), bytes)) {
            throw new IllegalArgumentException("the encoding is not DER");
        }
        return value;
    }

    /** Within the limits, but perhaps in BER. */
    static ASN1Primitive read(byte[] bytes) {
        DerLimits.requireSorted(bytes);
        try {
            return ASN1Primitive.fromByteArray(bytes);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Also refuses whatever the reader would drop or repair, such as a field that it does not know. */
    public static <T extends ASN1Encodable> T parse(byte[] bytes, Function<Object, T> reader) {
        T value = reader.apply(parse(bytes));
        if (!Arrays.equals(encode(value), bytes)) {
            throw new IllegalArgumentException("it has stray or redundant fields");
        }
        return value;
    }

    public static <T extends ASN1Encodable> Optional<T> extension(
            @Nullable Extensions extensions, ASN1ObjectIdentifier oid, Function<Object, T> reader) {
        return Optional.ofNullable(Extensions.getExtension(extensions, oid))
                .map(extension -> parse(extension.getExtnValue().getOctets(), reader));
    }

    public static byte[] encode(ASN1Encodable value) {
        return encode(value, ASN1Encoding.DER);
    }

    /** Sorts and repairs nothing. */
    static byte[] encodeAsRead(ASN1Encodable value) {
        return encode(value, ASN1Encoding.DL);
    }

    /** A sequence of values that are encoded already, and may be too large to parse. */
    public static byte[] sequence(byte[]... members) {
        byte[] encoded = encode(new DEROctetString(org.bouncycastle.util.Arrays.concatenate(members)));
        encoded[0] = DerHeader.SEQUENCE;
        return encoded;
    }

    /** The bytes must be a sequence of just those of these fields that are present. */
    static void requireOnly(byte[] bytes, @Nullable ASN1Encodable... fields) {
        ASN1Encodable[] present = Arrays.stream(fields).filter(Objects::nonNull).toArray(ASN1Encodable[]::new);
        require(
                Arrays.equals(encode(new DERSequence(present)), bytes),
                "it is not strict DER, or has stray or forbidden fields");
    }

    static @Nullable ASN1Encodable explicit(int tag, @Nullable ASN1Encodable field) {
        return field == null ? null : new DERTaggedObject(tag, field);
    }

    static void require(boolean condition, String complaint) {
        if (!condition) {
            throw Problem.INVALID.because(complaint);
        }
    }

    private static byte[] encode(ASN1Encodable value, String encoding) {
        try {
            return value.toASN1Primitive().getEncoded(encoding);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
