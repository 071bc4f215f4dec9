package io.coseal.wire.x509;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.HexFormat;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.GeneralName;

/** Alternative names, for people to read and to search by. */
public final class GeneralNameText {
    private GeneralNameText() {}

    public static String of(GeneralName name) {
        ASN1Encodable value = name.getName();
        if (value instanceof ASN1IA5String text) {
            return text.getString();
        }
        if (value instanceof X500Name directoryName) {
            return Names.format(directoryName);
        }
        if (value instanceof ASN1OctetString octets) {
            return address(octets.getOctets());
        }
        return "other:" + HexFormat.of().formatHex(Der.encode(value));
    }

    /** In a name constraint, the address is followed by a mask. */
    private static String address(byte[] octets) {
        if (octets.length == 8 || octets.length == 32) {
            int half = octets.length / 2;
            return address(Arrays.copyOf(octets, half)) + "/"
                    + address(Arrays.copyOfRange(octets, half, octets.length));
        }
        try {
            return InetAddress.getByAddress(octets).getHostAddress();
        } catch (UnknownHostException e) {
            return HexFormat.of().formatHex(octets);
        }
    }
}
