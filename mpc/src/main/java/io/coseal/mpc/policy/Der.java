package io.coseal.mpc.policy;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.x509.Extensions;
import org.jspecify.annotations.Nullable;

/** Strict parsing, so that a node and a relying party cannot read the same bytes differently. */
public final class Der {
    private Der() {}

    /** @throws IllegalArgumentException unless the bytes are exactly one value in DER */
    public static ASN1Primitive parse(byte[] bytes) {
        try {
            ASN1Primitive value = ASN1Primitive.fromByteArray(bytes);
            if (value != null && Arrays.equals(encode(value), bytes)) {
                return value;
            }
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        throw new IllegalArgumentException("the encoding is not DER");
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
        try {
            return value.toASN1Primitive().getEncoded(ASN1Encoding.DER);
        } catch (IOException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }
}
