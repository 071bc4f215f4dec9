package io.coseal.wire.x509;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.util.IPAddress;

/** An IPv4 or IPv6 network. Parsing one never asks DNS. */
public record IpRange(Bytes address, Bytes mask) {
    /** Reads 10.0.0.0/8, or a single address. */
    public static IpRange parse(String text) {
        // Bouncy Castle takes no IPv6 prefix of length 0.
        if (text.endsWith("/0") && IPAddress.isValidIPv6(text.substring(0, text.length() - 2))) {
            return new IpRange(Bytes.of(new byte[16]), Bytes.of(new byte[16]));
        }
        String range = IPAddress.isValid(text) ? text + (text.contains(":") ? "/128" : "/32") : text;
        byte[] both;
        try {
            both = ASN1OctetString.getInstance(new GeneralName(GeneralName.iPAddress, range).getName())
                    .getOctets();
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Problem.INVALID.because(
                    "'" + Text.brief(text) + "' is not an address or a range such as 10.0.0.0/8", e);
        }
        int half = both.length / 2;
        return new IpRange(Bytes.of(Arrays.copyOf(both, half)), Bytes.of(Arrays.copyOfRange(both, half, both.length)));
    }

    /** Bouncy Castle alone would take a single colon at either end. */
    public static boolean isAddress(String text) {
        return IPAddress.isValid(text) && !text.matches(":([^:].*)?|.*[^:]:");
    }

    /** Whether every address of the other is one of these. */
    public boolean covers(IpRange other) {
        BigInteger narrower = new BigInteger(1, mask.toArray()).andNot(new BigInteger(1, other.mask.toArray()));
        return contains(other.address.toArray()) && narrower.signum() == 0;
    }

    /** What {@link #parse} reads. */
    @Override
    public String toString() {
        BigInteger bits = new BigInteger(1, mask.toArray());
        boolean prefix = bits.signum() == 0 || bits.bitCount() + bits.getLowestSetBit() == Byte.SIZE * mask.length();
        return format(address.toArray()) + "/" + (prefix ? bits.bitCount() : format(mask.toArray()));
    }

    /** The JDK would write an IPv4-mapped address as an IPv4 one. */
    public static String format(byte[] octets) {
        return octets.length == 4
                ? IntStream.range(0, 4)
                        .mapToObj(i -> Integer.toString(octets[i] & 0xff))
                        .collect(joining("."))
                : IntStream.range(0, octets.length / 2)
                        .mapToObj(i -> Integer.toHexString((octets[2 * i] & 0xff) << 8 | (octets[2 * i + 1] & 0xff)))
                        .collect(joining(":"));
    }

    public boolean contains(byte[] other) {
        byte[] own = address.toArray();
        byte[] bits = mask.toArray();
        return own.length == other.length
                && IntStream.range(0, own.length).allMatch(i -> ((own[i] ^ other[i]) & bits[i]) == 0);
    }
}
