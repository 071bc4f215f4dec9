package io.coseal.signer.x509;

import io.coseal.wire.Bytes;
import io.coseal.wire.CosealException;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.HostPattern;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x509.GeneralName;

/** The kinds of name that a policy has lists for, and how an RFC 5280 subtree reads as an entry of one. */
public enum NameKind {
    DNS("dns", GeneralName.dNSName),
    IP("ip", GeneralName.iPAddress),
    EMAIL("email", GeneralName.rfc822Name),
    URI("uri", GeneralName.uniformResourceIdentifier),
    SUBJECTS("subjects", GeneralName.directoryName);

    private static final String ALL = PermittedNames.WILDCARD;

    private final String field;
    private final int tag;

    NameKind(String field, int tag) {
        this.field = field;
        this.tag = tag;
    }

    public List<String> in(PermittedNames names) {
        return switch (this) {
            case DNS -> names.dns();
            case IP -> names.ip();
            case EMAIL -> names.mailboxes();
            case URI -> names.uri();
            case SUBJECTS -> names.subjects();
        };
    }

    public List<String> in(ExcludedNames names) {
        return switch (this) {
            case DNS -> names.dns();
            case IP -> names.ip();
            case EMAIL -> names.email();
            case URI -> names.uri();
            case SUBJECTS -> names.subjects();
        };
    }

    boolean has(GeneralName subtree) {
        return subtree.getTagNo() == tag;
    }

    /** The least that any client takes it to permit: email:example.com is that one host. Empty if it is unreadable. */
    Optional<String> narrowest(GeneralName subtree) {
        return entry(subtree, this == DNS ? "" : "=");
    }

    /** The most that any client takes it to exclude: some read email:example.com as all below it too. */
    String widest(GeneralName subtree) {
        return entry(subtree, "").orElse(ALL);
    }

    /** Whether every name that the second entry stands for is one of the first's. */
    boolean covers(String wide, String narrow) {
        if (wide.equals(ALL) || narrow.equals(ALL)) {
            return wide.equals(ALL);
        }
        return switch (this) {
            case IP -> IpRange.parse(wide).covers(IpRange.parse(narrow));
            case SUBJECTS -> Names.isWithin(Names.parse(narrow), Names.parse(wide));
            case DNS, EMAIL, URI -> {
                String host = narrow.contains("@") ? "=" + narrow.substring(narrow.lastIndexOf('@') + 1) : narrow;
                yield wide.contains("@")
                        ? wide.equalsIgnoreCase(narrow)
                        : HostPattern.parse(wide).covers(HostPattern.parse(host));
            }
        };
    }

    /** Two subtrees are either nested or apart. */
    boolean overlap(String a, String b) {
        return covers(a, b) || covers(b, a);
    }

    /** Empty for an entry that is not about a domain. */
    Optional<HostPattern> pattern(String entry) {
        return this == IP || this == SUBJECTS || entry.equals(ALL) || entry.contains("@")
                ? Optional.empty()
                : Optional.of(HostPattern.parse(entry));
    }

    private Optional<String> entry(GeneralName subtree, String ofBareHost) {
        try {
            if (this == IP) {
                byte[] both = ASN1OctetString.getInstance(subtree.getName()).getOctets();
                IpRange range = new IpRange(
                        Bytes.of(Arrays.copyOf(both, both.length / 2)),
                        Bytes.of(Arrays.copyOfRange(both, both.length / 2, both.length)));
                return Optional.of(IpRange.parse(range.toString()).toString());
            }
            String text = GeneralNameText.of(subtree);
            if (text.isEmpty()) {
                return Optional.of(ALL);
            }
            if (this == SUBJECTS) {
                return Optional.of(Names.format(Names.parse(text)));
            }
            return Optional.of(
                    this == EMAIL && Names.isMailbox(text)
                            ? text
                            : HostPattern.parse(text.startsWith(".") ? text : ofBareHost + text)
                                    .toString());
        } catch (CosealException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return field;
    }
}
