package io.coseal.signer.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.NameSyntax;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.asn1.ASN1UTF8String;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.OtherName;

/** Alternative names as people write them, and the ones that some profiles need. */
public final class AlternativeNames {
    /** Microsoft's user principal name. */
    private static final ASN1ObjectIdentifier UPN = new ASN1ObjectIdentifier("1.3.6.1.4.1.311.20.2.3");

    /** The SPIFFE ID standard, §2. A workload's has a path. */
    private static final Pattern SPIFFE_ID =
            Pattern.compile("spiffe://[a-z0-9._-]+(/(?!\\.\\.?(/|$))[A-Za-z0-9._-]+){1,64}");

    private AlternativeNames() {}

    /** Reads DNS:, IP:, email:, URI: or UPN: and a value. A bare host, address, mailbox or URL is taken for what it is. */
    public static GeneralName parse(String text) {
        Matcher parts = Pattern.compile("(?is)(DNS|IP|email|URI|UPN):(.*)").matcher(text.strip());
        String value = parts.matches() ? parts.group(2).strip() : text.strip();
        String kind = parts.matches() ? parts.group(1).toLowerCase(Locale.ROOT) : kindOf(value);
        if (kind.equals("upn") && value.matches("[^@\\p{Cc}]+@[^@\\s\\p{Cc}]+")) {
            return new GeneralName(GeneralName.otherName, new OtherName(UPN, new DERUTF8String(value)));
        } else if (kind.equals("ip") && NameSyntax.address(value).isPresent()) {
            return new GeneralName(GeneralName.iPAddress, value);
        } else if (!kind.equals("upn") && !kind.equals("ip") && value.matches("[!-~]+")) {
            return new GeneralName(
                    kind.equals("dns")
                            ? GeneralName.dNSName
                            : kind.equals("uri") ? GeneralName.uniformResourceIdentifier : GeneralName.rfc822Name,
                    value);
        }
        throw Problem.INVALID.because(
                "'" + Text.brief(text) + "' is not a name such as DNS:www.example.com, IP:10.0.0.1,"
                        + " email:ann@example.com, URI:spiffe://example.com/web or UPN:ann@example.com. Write other scripts with xn--.");
    }

    /** What {@link #parse} reads. */
    public static String format(GeneralName name) {
        String text = GeneralNameText.of(name);
        return switch (name.getTagNo()) {
            case GeneralName.dNSName -> "DNS:" + text;
            case GeneralName.iPAddress -> "IP:" + text;
            case GeneralName.rfc822Name -> "email:" + text;
            case GeneralName.uniformResourceIdentifier -> "URI:" + text;
            default ->
                "UPN:"
                        + upnIn(name)
                                .orElseThrow(() -> Problem.INVALID.because("the name " + Text.brief(text)
                                        + " cannot be written as text. Give the names with --san."));
        };
    }

    public static Optional<String> upnIn(GeneralName name) {
        return name.getTagNo() == GeneralName.otherName
                        && name.getName().toASN1Primitive() instanceof ASN1Sequence other
                        && other.size() == 2
                        && UPN.equals(other.getObjectAt(0))
                        && other.getObjectAt(1) instanceof ASN1TaggedObject tagged
                        && tagged.getBaseObject() instanceof ASN1UTF8String text
                ? Optional.of(text.getString())
                : Optional.empty();
    }

    /** Letter case makes no other host. The first spelling stays. */
    static List<GeneralName> distinct(Stream<GeneralName> names) {
        Set<GeneralName> seen = new HashSet<>();
        return names.filter(name -> seen.add(
                        name.getTagNo() == GeneralName.dNSName
                                ? new GeneralName(
                                        GeneralName.dNSName,
                                        GeneralNameText.of(name).toLowerCase(Locale.ROOT))
                                : name))
                .toList();
    }

    /** These three go by the profile's name, since the first release's command refuses a file of profiles with a new field. */
    static void requireFor(Profile profile, List<GeneralName> names) {
        List<String> uris = names.stream()
                .filter(name -> name.getTagNo() == GeneralName.uniformResourceIdentifier)
                .map(GeneralNameText::of)
                .toList();
        Optional<String> missing = switch (profile.name()) {
            case "smime" ->
                unless(
                        names.stream().anyMatch(name -> name.getTagNo() == GeneralName.rfc822Name),
                        "an email address. Add --san email:ann@example.com");
            case "spiffe" ->
                unless(
                        uris.size() == 1 && SPIFFE_ID.matcher(uris.get(0)).matches(),
                        "one URI, which is a SPIFFE ID. Add --san URI:spiffe://example.com/web");
            case "smart-card-logon" ->
                unless(
                        names.stream().anyMatch(name -> upnIn(name).isPresent()),
                        "a user principal name. Add --san UPN:ann@example.com");
            default -> Optional.empty();
        };
        if (missing.isPresent()) {
            throw Problem.INVALID.because("profile " + profile.name() + " needs " + missing.get() + ".");
        }
        for (GeneralName name : names) {
            if (NameSyntax.hasOnlyUnderscoresAmiss(name)
                    && !profile.underscores().orElse(false)) {
                throw Problem.INVALID.because("'" + Text.brief(GeneralNameText.of(name))
                        + "' is not a valid DNS name, as it has an underscore."
                        + " Choose another, or set \"underscores\": true in profile " + profile.name() + ".");
            }
        }
    }

    private static Optional<String> unless(boolean present, String what) {
        return Optional.of(what).filter(any -> !present);
    }

    private static String kindOf(String value) {
        return IpRange.isAddress(value) ? "ip" : value.contains("://") ? "uri" : value.contains("@") ? "email" : "dns";
    }
}
