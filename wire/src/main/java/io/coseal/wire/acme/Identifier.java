package io.coseal.wire.acme;

import static java.util.stream.Collectors.toSet;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.NameSyntax;
import io.coseal.wire.x509.Names;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.GeneralName;

/** A name that ACME can prove: a DNS name, which may be a wildcard, or an IP address (RFC 8738). Each has one spelling. */
public record Identifier(Type type, String value) {
    public static final int MOST_PER_ORDER = 100;

    private static final String WILDCARD = "*.";

    public enum Type {
        DNS,
        IP;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Identifier {
        boolean valid = type == Type.IP
                ? NameSyntax.address(value).isPresent()
                : Names.isDnsName(value)
                        && value.matches("(\\*\\.)?[^*]+")
                        && !value.matches("(?i)(.*\\.)?(0x\\p{XDigit}*|[0-9]+)");
        if (!valid) {
            throw Problem.INVALID.because("'" + Text.brief(value) + "' is not "
                    + (type == Type.IP
                            ? "an IP address"
                            : "a DNS name. Use letters, digits and hyphens, with xn-- for other scripts."));
        }
        value = type == Type.IP ? spell(NameSyntax.address(value).orElseThrow()) : value.toLowerCase(Locale.ROOT);
    }

    public static Identifier of(GeneralName name) {
        if (name.getTagNo() != GeneralName.dNSName && name.getTagNo() != GeneralName.iPAddress) {
            throw Problem.INVALID.because(
                    "ACME proves only DNS names and IP addresses, not " + Text.brief(GeneralNameText.of(name)));
        }
        return name.getTagNo() == GeneralName.dNSName
                ? new Identifier(Type.DNS, GeneralNameText.of(name))
                : new Identifier(
                        Type.IP,
                        spell(ASN1OctetString.getInstance(name.getName()).getOctets()));
    }

    public static Set<Identifier> allOf(List<GeneralName> names) {
        return names.stream().map(Identifier::of).collect(toSet());
    }

    public static Identifier ofHost(String host) {
        return new Identifier(IpRange.isAddress(host) ? Type.IP : Type.DNS, host);
    }

    public boolean isWildcard() {
        return value.startsWith(WILDCARD);
    }

    public Identifier withoutWildcard() {
        return isWildcard() ? new Identifier(type, value.substring(WILDCARD.length())) : this;
    }

    public GeneralName toGeneralName() {
        return new GeneralName(type == Type.DNS ? GeneralName.dNSName : GeneralName.iPAddress, value);
    }

    /** RFC 5952, which clients compare with what they sent. */
    private static String spell(byte[] address) {
        String full = IpRange.format(address);
        return Pattern.compile("(^|:)0(:0)+(:|$)")
                .matcher(full)
                .results()
                .max(Comparator.comparing((MatchResult zeros) ->
                                zeros.group().replace(":", "").length())
                        .thenComparing(zeros -> -zeros.start()))
                .map(zeros -> full.substring(0, zeros.start()) + "::" + full.substring(zeros.end()))
                .orElse(full);
    }
}
