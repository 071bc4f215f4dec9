package io.coseal.mpc.policy;

import io.coseal.wire.IpRange;
import io.coseal.wire.Names;
import io.coseal.wire.PermittedNames;
import io.coseal.wire.Text;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1IA5String;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;

/** Holds every name in a certificate against the permitted ones. */
final class NameRules {
    private final PermittedNames permitted;

    NameRules(PermittedNames permitted) {
        this.permitted = permitted;
    }

    /** Some clients still take a host or a mailbox from the subject, so those count as names too. */
    void checkSubject(X500Name subject) {
        if (subject.size() == 0) {
            return;
        }
        require(
                "subject",
                Names.format(subject),
                permitted.subjects(),
                base -> Names.isWithin(subject, Names.parse(base)));
        Names.values(subject, BCStyle.EmailAddress).forEach(this::checkEmail);
        for (String name : Names.values(subject, BCStyle.CN)) {
            Rule.NAMES.require(
                    name.chars().noneMatch(Character::isISOControl), "a common name holds a control character");
            String bare = name.strip();
            if (org.bouncycastle.util.IPAddress.isValid(bare)) {
                check(new GeneralName(GeneralName.iPAddress, bare));
            } else if (bare.matches("\\S+@\\S+")) {
                checkEmail(bare);
            } else if (bare.matches("\\S*\\.\\S+")) {
                String host = bare.replaceFirst("\\.$", "");
                require("common name", name, permitted.dns(), domain -> isWithin(host, domain));
            }
        }
    }

    /** With no DNS name to go by, clients take a common name for the host, even one with no dot. */
    void checkAsServer(X500Name subject) {
        Names.values(subject, BCStyle.CN).stream()
                .map(String::strip)
                .filter(name -> name.matches("[^.\\s:]+"))
                .forEach(name -> require("common name", name, permitted.dns(), domain -> isWithin(name, domain)));
    }

    void check(GeneralName name) {
        switch (name.getTagNo()) {
            case GeneralName.dNSName -> {
                String host = text(name);
                Rule.NAMES.require(Names.isDnsName(host), "'" + Text.brief(host) + "' is not a valid DNS name");
                require("DNS name", host, permitted.dns(), domain -> isWithin(host, domain));
            }
            case GeneralName.iPAddress -> {
                byte[] address = ASN1OctetString.getInstance(name.getName()).getOctets();
                Rule.NAMES.require(address.length == 4 || address.length == 16, "an IP address has 4 or 16 octets");
                require(
                        "address",
                        GeneralNameText.of(name),
                        permitted.ip(),
                        range -> IpRange.parse(range).contains(address));
            }
            case GeneralName.rfc822Name -> checkEmail(text(name));
            case GeneralName.uniformResourceIdentifier -> checkUri(text(name));
            case GeneralName.directoryName -> checkSubject(X500Name.getInstance(name.getName()));
            default ->
                Rule.NAMES.require(permitted.other(), "only DNS, IP, email, URI and directory names are allowed");
        }
    }

    private void checkEmail(String address) {
        boolean plain = address.matches("[!-?A-~]+@[^@]+");
        String domain = address.substring(address.lastIndexOf('@') + 1);
        require(
                "email address",
                address,
                permitted.email(),
                entry -> plain
                        && Names.isHostName(domain)
                        && (entry.contains("@") ? entry.equalsIgnoreCase(address) : isWithin(domain, entry)));
    }

    /** A URI with no host, or one that parsers might split differently, fits no domain. */
    private void checkUri(String uri) {
        Matcher parts = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*://([A-Za-z0-9.-]+)(:[0-9]+)?([/?#][!-~]*)?")
                .matcher(uri);
        require("URI", uri, permitted.uri(), domain -> parts.matches() && isWithin(parts.group(1), domain));
    }

    private static void require(String kind, String name, List<String> entries, Predicate<String> covers) {
        Rule.NAMES.require(
                entries.contains(PermittedNames.WILDCARD) || entries.stream().anyMatch(covers),
                "the " + kind + " " + Text.brief(name) + " is not permitted");
    }

    /** In ASCII only: Unicode's case folding would let a Kelvin sign pass for a k. */
    private static boolean isWithin(String host, String domain) {
        return Pattern.compile("(.*\\.)?" + Pattern.quote(domain), Pattern.CASE_INSENSITIVE)
                .matcher(host)
                .matches();
    }

    private static String text(GeneralName name) {
        return ASN1IA5String.getInstance(name.getName()).getString();
    }
}
