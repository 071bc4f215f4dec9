package io.coseal.wire.x509;

import io.coseal.wire.CosealException;
import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1BMPString;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.ASN1T61String;
import org.bouncycastle.asn1.ASN1UniversalString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x500.style.IETFUtils;
import org.bouncycastle.asn1.x509.GeneralName;

/** The syntax of host names and distinguished names. */
public final class Names {
    public static final int LONGEST_HOST_NAME = 253;

    private static final Pattern LABEL = Pattern.compile("[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?");
    private static final Pattern HEXADECIMAL = Pattern.compile("0[xX]\\p{XDigit}*");

    private static final Map<String, String> SHOWN_BY_NAME = Map.of(
            "1.2.840.113549.1.9.1",
            "EMAILADDRESS",
            "2.5.4.5",
            "SERIALNUMBER",
            "2.5.4.4",
            "SURNAME",
            "2.5.4.42",
            "GIVENNAME",
            "2.5.4.12",
            "T");

    /** Those of OpenSSL and Windows that the JDK does not know. */
    private static final Map<String, String> KEYWORDS = Map.of(
            "E",
            BCStyle.E.getId(),
            "SN",
            BCStyle.SURNAME.getId(),
            "GN",
            BCStyle.GIVENNAME.getId(),
            "G",
            BCStyle.GIVENNAME.getId(),
            "TITLE",
            BCStyle.T.getId(),
            "PSEUDONYM",
            BCStyle.PSEUDONYM.getId(),
            "POSTALCODE",
            BCStyle.POSTAL_CODE.getId(),
            "BUSINESSCATEGORY",
            BCStyle.BUSINESS_CATEGORY.getId(),
            "ORGANIZATIONIDENTIFIER",
            BCStyle.ORGANIZATION_IDENTIFIER.getId(),
            "DESCRIPTION",
            BCStyle.DESCRIPTION.getId());

    private Names() {}

    /** RFC 1123. A last label of digits would be an address. */
    public static boolean isHostName(String name) {
        return name.length() <= LONGEST_HOST_NAME
                && Arrays.stream(name.split("\\.", -1)).allMatch(LABEL.asMatchPredicate())
                && !name.matches("(.*\\.)?[0-9]+");
    }

    /** A host name, or one whose first label is a wildcard. Browsers read a last label such as 0x7f as a number. */
    public static boolean isDnsName(String name) {
        return isHostName(name.startsWith("*.") ? "a" + name.substring(1) : name)
                && !HEXADECIMAL
                        .matcher(name.substring(name.lastIndexOf('.') + 1))
                        .matches();
    }

    /** RFC 5280 allows none in a host name, but private networks have them. */
    public static boolean isDnsNameWithUnderscores(String name) {
        return name.contains("_") && name.contains(".") && isDnsName(name.replace('_', 'z'));
    }

    /** An email address in ASCII, with one @ and no space. */
    public static boolean isMailbox(String address) {
        int at = address.indexOf('@');
        return at > 0 && address.chars().allMatch(c -> c > ' ' && c <= '~') && isHostName(address.substring(at + 1));
    }

    /** Reads RFC 4514's CN=Root,O=Example, or OpenSSL's /O=Example/CN=Root, which is the same name. */
    public static X500Name parse(String text) {
        try {
            String standard = text.startsWith("/") ? fromOpenSsl(text) : text;
            X500Name name = X500Name.getInstance(new X500Principal(standard, KEYWORDS).getEncoded());
            if (name.size() > 0) {
                return name;
            }
        } catch (IllegalArgumentException e) {
            throw notAName(text);
        }
        throw notAName(text);
    }

    /** RFC 4514. */
    public static String format(X500Name name) {
        return formatAsStored(inUtf8(name));
    }

    /** As the first release wrote it, which garbles TeletexString, BMPString and UniversalString. */
    public static String formatAsStored(X500Name name) {
        return principal(name).getName(X500Principal.RFC2253, SHOWN_BY_NAME);
    }

    /** Equal parts in the same order, whatever their case and string types. */
    public static boolean same(X500Name a, X500Name b) {
        return a.size() == b.size() && isWithin(a, b);
    }

    /** Whether the name's most significant parts are the subtree's. */
    public static boolean isWithin(X500Name name, X500Name subtree) {
        RDN[] parts = inUtf8(name).getRDNs();
        RDN[] base = inUtf8(subtree).getRDNs();
        return parts.length >= base.length
                && IntStream.range(0, base.length).allMatch(i -> IETFUtils.rDNAreEqual(parts[i], base[i]));
    }

    /** The values of one attribute, from multi-valued parts too. */
    public static List<String> values(X500Name name, ASN1ObjectIdentifier attribute) {
        return Arrays.stream(name.getRDNs())
                .flatMap(part -> Arrays.stream(part.getTypesAndValues()))
                .filter(pair -> pair.getType().equals(attribute))
                .map(pair -> text(pair.getValue()))
                .toList();
    }

    /** Each common name that is a host's, as an alternative name. */
    public static List<GeneralName> hostsIn(X500Name subject) {
        return values(subject, BCStyle.CN).stream()
                .filter(name -> isDnsName(name) || isDnsNameWithUnderscores(name) || IpRange.isAddress(name))
                .map(name ->
                        new GeneralName(IpRange.isAddress(name) ? GeneralName.iPAddress : GeneralName.dNSName, name))
                .toList();
    }

    /** RFC 5280 §4.1.2.6: an address in the subject must be an alternative name too. */
    public static List<GeneralName> mailboxesIn(X500Name subject) {
        return values(subject, BCStyle.EmailAddress).stream()
                .map(address -> new GeneralName(GeneralName.rfc822Name, address))
                .filter(NameSyntax::isValid)
                .toList();
    }

    /** The value of an attribute. */
    public static String text(ASN1Encodable value) {
        if (value instanceof ASN1UniversalString wide) {
            return new String(wide.getOctets(), Charset.forName("UTF-32BE"));
        }
        if (value instanceof ASN1String string && !(value instanceof ASN1BitString)) {
            return string.getString();
        }
        throw Problem.INVALID.because("a part of a name is not text");
    }

    /** The JDK and Bouncy Castle each misread some of the older string types. */
    private static X500Name inUtf8(X500Name name) {
        return new X500Name(Stream.of(name.getRDNs())
                .map(part -> new RDN(
                        Stream.of(part.getTypesAndValues()).map(Names::inUtf8).toArray(AttributeTypeAndValue[]::new)))
                .toArray(RDN[]::new));
    }

    private static AttributeTypeAndValue inUtf8(AttributeTypeAndValue pair) {
        ASN1Encodable value = pair.getValue();
        return value instanceof ASN1T61String || value instanceof ASN1BMPString || value instanceof ASN1UniversalString
                ? new AttributeTypeAndValue(pair.getType(), new DERUTF8String(text(value)))
                : pair;
    }

    private static X500Principal principal(X500Name name) {
        try {
            return new X500Principal(name.getEncoded());
        } catch (IOException | IllegalArgumentException e) {
            throw Problem.INVALID.because("a distinguished name is malformed", e);
        }
    }

    private static String fromOpenSsl(String text) {
        List<String> parts = new ArrayList<>();
        for (String part : text.substring(1).split("(?<!\\\\)/", 0)) {
            parts.add(0, part.replace("\\/", "/").replaceAll("(?<!\\\\)[,;<>\"]", "\\\\$0"));
        }
        return String.join(",", parts);
    }

    private static CosealException notAName(String text) {
        return Problem.INVALID.because("'" + Text.brief(text)
                + "' is not a distinguished name. Write it like CN=Example Root,O=Example,C=US.");
    }
}
