package io.coseal.wire.x509;

import io.coseal.wire.Text;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.util.IPAddress;

/**
 * Which alternative names every client parses, and parses alike. One that meets a name that it cannot parse may
 * drop the whole list, and go by the common name.
 */
public final class NameSyntax {
    private static final Pattern DECIMAL = Pattern.compile("0|[1-9][0-9]{0,2}");
    private static final Pattern IPV4_PARTS =
            Pattern.compile("((0x\\p{XDigit}*|[0-9]+)\\.){0,3}(0x\\p{XDigit}*|[0-9]+)\\.?", Pattern.CASE_INSENSITIVE);
    private static final Pattern IPV6_PARTS = Pattern.compile("\\[?([\\p{XDigit}:.]+)(%[^\\]]*)?\\]?");

    /** Such as SPIFFE's trust domains, which are no host names. */
    private static final Pattern REGISTERED = Pattern.compile("[A-Za-z0-9._-]+(:[0-9]+)?");

    private NameSyntax() {}

    public static boolean isValid(GeneralName name) {
        return switch (name.getTagNo()) {
            case GeneralName.dNSName -> Names.isDnsName(GeneralNameText.of(name));
            case GeneralName.rfc822Name -> Names.isMailbox(GeneralNameText.of(name));
            case GeneralName.iPAddress ->
                Set.of(4, 16)
                        .contains(ASN1OctetString.getInstance(name.getName()).getOctetsLength());
            case GeneralName.uniformResourceIdentifier ->
                uri(GeneralNameText.of(name)).isPresent();
            case GeneralName.x400Address, GeneralName.ediPartyName -> false;
            default -> true;
        };
    }

    public static boolean hasOnlyUnderscoresAmiss(GeneralName name) {
        return name.getTagNo() == GeneralName.dNSName && Names.isDnsNameWithUnderscores(GeneralNameText.of(name));
    }

    /** For a name that is not valid. */
    public static String complaint(GeneralName name) {
        return "'" + Text.brief(GeneralNameText.of(name)) + "' is not a valid "
                + switch (name.getTagNo()) {
                    case GeneralName.dNSName ->
                        "DNS name; use letters, digits and hyphens, with xn-- for other scripts";
                    case GeneralName.rfc822Name -> "email address";
                    case GeneralName.iPAddress -> "IP address";
                    case GeneralName.uniformResourceIdentifier -> "URI";
                    default -> "kind of name";
                };
    }

    /** Empty unless it is absolute, and any host in it is a plain name or address. */
    public static Optional<URI> uri(String text) {
        try {
            return Optional.of(new URI(text)).filter(uri -> uri.isAbsolute() && isPlain(uri));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    /** For where a CRL or an issuer is found. CAs commonly leave the spaces of a distinguished name in it unescaped. */
    static boolean isLocator(String text) {
        try {
            return new URI(text.replace(" ", "%20")).isAbsolute();
        } catch (URISyntaxException e) {
            return false;
        }
    }

    private static boolean isPlain(URI uri) {
        String authority = uri.getRawAuthority();
        if (uri.getHost() == null) {
            return authority == null || (REGISTERED.matcher(authority).matches() && authority.contains("_"));
        }
        return Names.isDnsName(uri.getHost()) || hostAddress(uri).isPresent();
    }

    public static Optional<byte[]> hostAddress(URI uri) {
        String host = uri.getHost();
        return address(host.startsWith("[") ? host.substring(1, host.length() - 1) : host);
    }

    /** Only the usual notation: 010.0.0.1 is 10.0.0.1 to some clients, and 8.0.0.1 to others. */
    public static Optional<byte[]> address(String text) {
        String dotted = text.substring(text.lastIndexOf(':') + 1);
        boolean usual = IpRange.isAddress(text)
                && (!dotted.contains(".")
                        || Arrays.stream(dotted.split("\\.", -1)).allMatch(DECIMAL.asMatchPredicate()));
        return usual ? Optional.of(IpRange.parse(text).address().toArray()) : Optional.empty();
    }

    /** Whether inet_aton, a browser or the JDK might read it as some address. */
    public static boolean resemblesAddress(String text) {
        Matcher ipv6 = IPV6_PARTS.matcher(text);
        return IPV4_PARTS.matcher(text).matches() || (ipv6.matches() && IPAddress.isValidIPv6(ipv6.group(1)));
    }
}
