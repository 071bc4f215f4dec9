package io.coseal.node.policy;

import io.coseal.wire.Text;
import io.coseal.wire.policy.ExcludedNames;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.NameFolding;
import io.coseal.wire.x509.NameSyntax;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.OtherName;

/** Invariant "unambiguous names": holds every name in a certificate, in every way that a client might read it, against the policy. */
final class NameRules {
    private static final IpRange IPV4_MAPPED = IpRange.parse("::ffff:0:0/96");

    private final PermittedNameMatcher permitted;
    private final ExcludedNameMatcher excluded;
    private final boolean otherKinds;
    private final boolean directoryNames;

    NameRules(PermittedNames permitted, ExcludedNames excluded, boolean directoryNames) {
        this.permitted = new PermittedNameMatcher(permitted);
        this.excluded = new ExcludedNameMatcher(excluded);
        this.directoryNames = directoryNames;
        otherKinds = permitted.other();
    }

    void check(ToBeSigned.Cert certificate) {
        List<GeneralName> alternatives = certificate.alternativeNames();
        boolean server = certificate.purposes().contains(KeyPurposeId.anyExtendedKeyUsage)
                || certificate.purposes().contains(KeyPurposeId.id_kp_serverAuth);
        checkSubject(
                certificate.tbs().getSubject(),
                server && alternatives.stream().noneMatch(name -> name.getTagNo() == GeneralName.dNSName));
        alternatives.forEach(this::check);
    }

    /**
     * Some clients still take a host or a mailbox from the subject, so those count as names too.
     *
     * @param namesServer whether clients would take any common name for the host, having no DNS name to go by
     */
    void checkSubject(X500Name subject, boolean namesServer) {
        if (subject.size() == 0) {
            return;
        }
        judge("subject", Names.format(subject), permitted.hasSubject(subject), excluded.mightHaveSubject(subject));
        Names.values(subject, BCStyle.EmailAddress).forEach(this::checkMailbox);
        Names.values(subject, BCStyle.CN).forEach(name -> checkCommonName(name, namesServer));
    }

    /** @param name valid by {@link NameSyntax} */
    void check(GeneralName name) {
        String text = GeneralNameText.of(name);
        switch (name.getTagNo()) {
            case GeneralName.dNSName -> judge("DNS name", text, permitted.hasHost(text), excluded.mightHaveHost(text));
            case GeneralName.iPAddress ->
                checkAddress(text, ASN1OctetString.getInstance(name.getName()).getOctets());
            case GeneralName.rfc822Name -> checkMailbox(text);
            case GeneralName.uniformResourceIdentifier ->
                checkUri(NameSyntax.uri(text).orElseThrow());
            case GeneralName.directoryName -> {
                PolicyRule.DIRECTORY_NAMES.require(directoryNames, "an alternative name is a directory name");
                checkSubject(X500Name.getInstance(name.getName()), false);
            }
            default -> {
                PolicyRule.NAMES.require(otherKinds, "only DNS, IP, email, URI and directory names are allowed");
                boolean other = name.getTagNo() == GeneralName.otherName;
                judge("name", text, true, other && excluded.mightHaveOther(OtherName.getInstance(name.getName())));
            }
        }
    }

    private void checkCommonName(String name, boolean namesServer) {
        PolicyRule.NAMES.require(
                name.chars().noneMatch(Character::isISOControl), "a common name holds a control character");
        String written = name.strip();
        String folded = NameFolding.text(name);
        if (folded.isEmpty() || folded.chars().anyMatch(Character::isWhitespace)) {
            return;
        }
        int at = folded.indexOf('@', 1);
        Optional<byte[]> address = NameSyntax.address(written);
        if (address.isPresent()) {
            checkAddress(written, address.get());
        } else if (at > 0 && at < folded.length() - 1) {
            checkMailbox(written);
        } else {
            boolean host = folded.contains(".") || (namesServer && !folded.contains(":"));
            if ((host || folded.contains(":")) && NameSyntax.resemblesAddress(folded)) {
                judge("address", name, permitted.hasEveryAddress(), excluded.hasSomeAddress());
            }
            boolean allowed = !host || (permitted.hasHost(written) && permitted.hasHost(folded));
            judge("common name", name, allowed, excluded.mightHaveHost(folded));
        }
    }

    private void checkMailbox(String address) {
        judge("email address", address, permitted.hasMailbox(address), excluded.mightHaveMailbox(address));
    }

    private void checkAddress(String text, byte[] address) {
        readings(address)
                .forEach(each -> judge("address", text, permitted.hasAddress(each), excluded.hasAddress(each)));
    }

    private void checkUri(URI uri) {
        boolean atExcludedAddress = uri.getHost() != null
                && NameSyntax.hostAddress(uri).stream()
                        .flatMap(NameRules::readings)
                        .anyMatch(excluded::hasAddress);
        judge("URI", uri.toString(), permitted.hasUri(uri), atExcludedAddress || excluded.mightHaveUri(uri));
    }

    /** Go and the JDK read ::ffff:10.0.0.1 as 10.0.0.1. */
    private static Stream<byte[]> readings(byte[] address) {
        return IPV4_MAPPED.contains(address)
                ? Stream.of(address, Arrays.copyOfRange(address, 12, 16))
                : Stream.<byte[]>of(address);
    }

    private static void judge(String kind, String name, boolean permitted, boolean excluded) {
        String what = "the " + kind + " " + Text.brief(name);
        PolicyRule.NAMES.require(permitted, what + " is not permitted");
        PolicyRule.EXCLUDED_NAMES.require(!excluded, what + " is excluded, or could stand for a name that is");
    }
}
