package io.coseal.signer.x509;

import static java.util.stream.Collectors.joining;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.Der;
import io.coseal.wire.x509.KeyUsageBit;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1BMPString;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1PrintableString;
import org.bouncycastle.asn1.ASN1T61String;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.ASN1UniversalString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;

/** Holds a draft against RFC 5280 before the nodes see it. {@link ToBeSigned#parse} has the rules of encoding. */
final class DraftLint {
    private enum Form {
        DIRECTORY_STRING("a UTF8String or a PrintableString"),
        PRINTABLE("a PrintableString"),
        IA5("an IA5String");

        private final String description;

        Form(String description) {
            this.description = description;
        }

        /** The older kinds of DirectoryString stay, since a CA's name must keep its bytes (§4.1.2.6). */
        boolean fits(ASN1Encodable value) {
            if (value instanceof ASN1PrintableString text) {
                return this != IA5 && ASN1PrintableString.isPrintableString(text.getString());
            }
            return this == IA5
                    ? value instanceof ASN1IA5String
                    : this == DIRECTORY_STRING
                            && (value instanceof ASN1UTF8String
                                    || value instanceof ASN1T61String
                                    || value instanceof ASN1BMPString
                                    || value instanceof ASN1UniversalString);
        }
    }

    private record Rule(ASN1ObjectIdentifier type, String name, Form form, int shortest, int longest) {
        Rule(ASN1ObjectIdentifier type, String name, int longest) {
            this(type, name, Form.DIRECTORY_STRING, 1, longest);
        }

        Optional<String> faultIn(ASN1Encodable value) {
            String text = Names.text(value);
            int length = text.codePointCount(0, text.length());
            String which = "its " + name + " '" + Text.brief(text) + "'";
            if (length < shortest || length > longest) {
                return Optional.of(which + " has " + length + " characters, and must have "
                        + (shortest == longest ? "" : shortest + " to ") + longest);
            }
            return Optional.of(which + " must be " + form.description).filter(any -> !form.fits(value));
        }
    }

    /** Appendix A.1, and X.520 for the attributes that it leaves out. */
    private static final List<Rule> ATTRIBUTES = List.of(
            new Rule(BCStyle.C, "country (C)", Form.PRINTABLE, 2, 2),
            new Rule(BCStyle.SERIALNUMBER, "serialNumber", Form.PRINTABLE, 1, 64),
            new Rule(BCStyle.DN_QUALIFIER, "dnQualifier", Form.PRINTABLE, 1, 32_768),
            new Rule(BCStyle.EmailAddress, "emailAddress", Form.IA5, 1, 255),
            new Rule(BCStyle.DC, "domain component (DC)", Form.IA5, 1, 63),
            new Rule(BCStyle.CN, "common name (CN)", 64),
            new Rule(BCStyle.O, "organization (O)", 64),
            new Rule(BCStyle.OU, "organizational unit (OU)", 64),
            new Rule(BCStyle.L, "locality (L)", 128),
            new Rule(BCStyle.ST, "state (ST)", 128),
            new Rule(BCStyle.T, "title", 64),
            new Rule(BCStyle.PSEUDONYM, "pseudonym", 128),
            new Rule(BCStyle.STREET, "street", 128),
            new Rule(BCStyle.POSTAL_CODE, "postalCode", 40),
            new Rule(BCStyle.BUSINESS_CATEGORY, "businessCategory", 128),
            new Rule(BCStyle.NAME, "name", 32_768),
            new Rule(BCStyle.SURNAME, "surname", 32_768),
            new Rule(BCStyle.GIVENNAME, "givenName", 32_768),
            new Rule(BCStyle.INITIALS, "initials", 32_768),
            new Rule(BCStyle.GENERATION, "generationQualifier", 32_768));

    private DraftLint() {}

    /** @param ownSubject false if the subject is, or is made from, that of a CA which exists already */
    static void require(ToBeSigned.Cert draft, boolean ownSubject) {
        ToBeSigned.parse(Der.encode(draft.tbs()));
        Stream<X500Name> directories = draft.alternativeNames().stream()
                .map(GeneralName::getName)
                .filter(X500Name.class::isInstance)
                .map(X500Name.class::cast);
        List<String> faults = new ArrayList<>(
                Stream.concat(Stream.of(draft.tbs().getSubject()).filter(any -> ownSubject), directories)
                        .flatMap(DraftLint::faultsIn)
                        .toList());
        if (draft.tbs().getSubject().size() == 0 && draft.alternativeNames().isEmpty()) {
            faults.add("it has neither a subject nor an alternative name");
        }
        List<KeyUsageBit> usages = draft.usages();
        if ((usages.contains(KeyUsageBit.ENCIPHER_ONLY) || usages.contains(KeyUsageBit.DECIPHER_ONLY))
                && !usages.contains(KeyUsageBit.KEY_AGREEMENT)) {
            faults.add("encipherOnly and decipherOnly need keyAgreement; mend the profile");
        }
        refuse(faults);
    }

    static void refuse(List<String> faults) {
        if (!faults.isEmpty()) {
            throw Problem.INVALID.because("the certificate would break RFC 5280: "
                    + faults.stream().limit(4).collect(joining(". Also, "))
                    + ". Mend the request, or give another name with --subject.");
        }
    }

    static Stream<String> faultsIn(X500Name name) {
        return Stream.of(name.getRDNs())
                .flatMap(part -> Stream.of(part.getTypesAndValues()))
                .flatMap(pair -> ATTRIBUTES.stream()
                        .filter(rule -> rule.type.equals(pair.getType()))
                        .flatMap(rule -> rule.faultIn(pair.getValue()).stream()));
    }
}
