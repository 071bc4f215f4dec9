package io.coseal.wire.x509;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1BMPString;
import org.bouncycastle.asn1.ASN1BitString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1T61String;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.ASN1UniversalString;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.OtherName;

/**
 * The encoding and the size of names. Each method builds its value anew from what was read, so that a comparison
 * with the original finds whatever Bouncy Castle passed over.
 */
public final class NameValidator {
    public static final int MOST_NAMES = 1000;

    private static final int MOST_DIRECTORY_NAMES = 16;
    private static final int MOST_ATTRIBUTES = 64;
    private static final int LONGEST_ATTRIBUTE = 1024;
    private static final int LONGEST_NAME = 2048;

    private NameValidator() {}

    /** @throws CosealException unless it is within the limits, and all clients decode the same text from it */
    public static X500Name subject(X500Name name) {
        X500Name rebuilt = of(name);
        attributes(name).forEach(NameValidator::requireText);
        return rebuilt;
    }

    static X500Name of(X500Name name) {
        Der.require(
                attributes(name).limit(MOST_ATTRIBUTES + 1L).count() <= MOST_ATTRIBUTES,
                "a distinguished name has over " + MOST_ATTRIBUTES + " attributes");
        return new X500Name(Arrays.stream(name.getRDNs()).map(NameValidator::of).toArray(RDN[]::new));
    }

    static Stream<AttributeTypeAndValue> attributes(X500Name name) {
        return Arrays.stream(name.getRDNs()).flatMap(part -> Arrays.stream(part.getTypesAndValues()));
    }

    public static GeneralNames of(GeneralNames list) {
        GeneralName[] names = list.getNames();
        Der.require(names.length > 0 && names.length <= MOST_NAMES, "a list must have 1 to " + MOST_NAMES + " names");
        long directories = Arrays.stream(names)
                .filter(name -> name.getName() instanceof X500Name)
                .count();
        Der.require(
                directories <= MOST_DIRECTORY_NAMES, "a list has over " + MOST_DIRECTORY_NAMES + " directory names");
        return new GeneralNames(Arrays.stream(names).map(NameValidator::of).toArray(GeneralName[]::new));
    }

    static GeneralName of(GeneralName name) {
        boolean empty = name.getName() instanceof X500Name directory
                ? directory.size() == 0
                : GeneralNameText.of(name).isEmpty();
        Der.require(!empty, "a name is empty");
        return subtree(name);
    }

    /** In a name constraint, an empty name stands for all of its kind. */
    static GeneralName subtree(GeneralName name) {
        if (name.getName() instanceof X500Name directory) {
            return new GeneralName(subject(directory));
        }
        if (name.getName() instanceof ASN1IA5String text) {
            Der.require(
                    isAscii(text.getString()) && text.getString().length() <= LONGEST_NAME,
                    "a name is not ASCII, or has over " + LONGEST_NAME + " characters");
        }
        if (name.getTagNo() != GeneralName.otherName) {
            return name;
        }
        OtherName other = OtherName.getInstance(name.getName());
        Der.require(
                Der.encodeAsRead(other.getValue()).length <= LONGEST_NAME,
                "a name has over " + LONGEST_NAME + " octets");
        return new GeneralName(GeneralName.otherName, other);
    }

    private static RDN of(RDN part) {
        Der.require(part.size() > 0, "a part of a distinguished name is empty");
        for (AttributeTypeAndValue pair : part.getTypesAndValues()) {
            Der.require(
                    Der.encodeAsRead(pair.getValue()).length <= LONGEST_ATTRIBUTE,
                    "an attribute of a distinguished name has over " + LONGEST_ATTRIBUTE + " octets");
        }
        return new RDN(part.getTypesAndValues());
    }

    private static void requireText(AttributeTypeAndValue pair) {
        ASN1Encodable value = pair.getValue();
        if (pair.getType().equals(BCStyle.UNIQUE_IDENTIFIER) && value instanceof ASN1BitString) {
            return;
        }
        boolean lines = pair.getType().equals(BCStyle.POSTAL_ADDRESS) && value instanceof ASN1Sequence;
        Der.require(
                lines ? Arrays.stream(((ASN1Sequence) value).toArray()).allMatch(NameValidator::isText) : isText(value),
                "an attribute of a distinguished name is not text that all clients read alike. Write it as a UTF8String");
    }

    private static boolean isText(ASN1Encodable value) {
        String text = Names.text(value);
        boolean sound;
        if (value instanceof ASN1UniversalString wide) {
            sound = Arrays.equals(text.getBytes(Charset.forName("UTF-32BE")), wide.getOctets());
        } else if (value instanceof ASN1T61String teletex) {
            // Clients read it as Latin-1, or as UTF-8 if they can.
            sound = isAscii(text) || new String(teletex.getOctets(), UTF_8).indexOf('\ufffd') >= 0;
        } else {
            sound = value instanceof ASN1UTF8String || value instanceof ASN1BMPString || isAscii(text);
        }
        // A client in C stops at a NUL.
        return sound && text.codePoints().noneMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE);
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(c -> c < 0x80);
    }
}
