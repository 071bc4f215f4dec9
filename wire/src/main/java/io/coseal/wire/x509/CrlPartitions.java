package io.coseal.wire.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.Problem;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.DistributionPointName;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.IssuingDistributionPoint;
import org.jspecify.annotations.Nullable;

/**
 * Which of a CA's CRLs must list a serial. The serial itself says so, and no node needs the certificate to know. Partition 0
 * holds all serials that name none.
 */
public final class CrlPartitions {
    public static final int MOST = 1000;

    /** Starts a serial of 20 octets, and is followed by the partition's two. Another CA's serial does so once in 2^47. */
    private static final String PREFIX = "3c05ea1c12f0";

    private static final int RANDOM_BYTES = 12;
    private static final Pattern SERIAL =
            Pattern.compile(PREFIX + "(0[0-3][0-9a-f]{2})[0-9a-f]{" + 2 * RANDOM_BYTES + "}");

    /** With nothing that a client could normalise into another partition's address: no escape, query or "..". */
    private static final Pattern ADDRESS = Pattern.compile(
            "(?!.*(?:\\.\\.|~~.*~~|~~~))(?:[A-Za-z0-9._:/-]|~(?!~))+(?:~~([1-9]\\d{0,3})(?!\\d)[A-Za-z0-9._~/-]*)?");

    private static final int LONGEST_ADDRESS = 500;

    private CrlPartitions() {}

    public static int ofSerial(String serial) {
        Matcher parts = SERIAL.matcher(serial);
        return parts.matches() ? Integer.parseInt(parts.group(1), 16) : 0;
    }

    public static BigInteger newSerialIn(int partition) {
        return new BigInteger(
                lowestSerialIn(partition) + Bytes.random(RANDOM_BYTES).hex(), 16);
    }

    /** As text, the partition's serials sort between this and the next partition's. */
    public static String lowestSerialIn(int partition) {
        return PREFIX + "%04x".formatted(partition);
    }

    /** What follows the CA's name in the address of the partition's CRL. */
    public static String marker(int partition) {
        return partition == 0 ? "" : "~~" + partition;
    }

    /** The address that a policy or an order knows, of one in a certificate with this serial. */
    public static String withoutMarker(String url, String serial) {
        int partition = ofSerial(serial);
        return partition != 0 && ofAddress(url).equals(OptionalInt.of(partition))
                ? url.replace(marker(partition), "")
                : url;
    }

    /** Empty unless every client reads the address alike. */
    public static OptionalInt ofAddress(String url) {
        Matcher parts = ADDRESS.matcher(url);
        return url.length() <= LONGEST_ADDRESS && parts.matches()
                ? OptionalInt.of(parts.group(1) == null ? 0 : Integer.parseInt(parts.group(1)))
                : OptionalInt.empty();
    }

    /** Limits a CRL to the certificates that point to one of these addresses. */
    public static IssuingDistributionPoint scope(List<String> urls) {
        GeneralName[] names = urls.stream()
                .map(url -> new GeneralName(GeneralName.uniformResourceIdentifier, url))
                .toArray(GeneralName[]::new);
        return new IssuingDistributionPoint(new DistributionPointName(new GeneralNames(names)), false, false);
    }

    /** Empty for a CRL of all certificates. */
    public static OptionalInt ofCrl(ToBeSigned.Crl crl) {
        return ofCrlWith(crl.head().getExtensions());
    }

    public static OptionalInt ofCrlWith(@Nullable Extensions extensions) {
        Extension given = Extensions.getExtension(extensions, Extension.issuingDistributionPoint);
        if (given == null) {
            return OptionalInt.empty();
        }
        IssuingDistributionPoint point = IssuingDistributionPoint.getInstance(given.getParsedValue());
        List<String> urls = point.getDistributionPoint() != null
                        && point.getDistributionPoint().getName() instanceof GeneralNames names
                ? Stream.of(names.getNames()).map(GeneralNameText::of).toList()
                : List.of();
        List<OptionalInt> named =
                urls.stream().map(CrlPartitions::ofAddress).distinct().toList();
        if (!given.isCritical()
                || named.size() != 1
                || named.get(0).isEmpty()
                || !Arrays.equals(Der.encode(scope(urls)), given.getExtnValue().getOctets())) {
            throw Problem.REFUSED.because(
                    "the CRL's issuing distribution point is not that of one partition, with plain addresses");
        }
        return named.get(0);
    }
}
