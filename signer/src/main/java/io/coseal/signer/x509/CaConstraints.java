package io.coseal.signer.x509;

import io.coseal.wire.Problem;
import io.coseal.wire.Text;
import io.coseal.wire.x509.GeneralNameText;
import io.coseal.wire.x509.IpRange;
import io.coseal.wire.x509.Names;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.Extensions;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.NameConstraintValidatorException;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.PKIXNameConstraintValidator;
import org.bouncycastle.cert.X509CertificateHolder;

/** Name and path length constraints: writing them, and keeping to those above a CA. */
public final class CaConstraints {
    private CaConstraints() {}

    /** Reads DNS:example.com, IP:10.0.0.0/8, email:example.com, URI:.example.com or DN:O=Example. */
    static GeneralName parse(String text) {
        String value = text.substring(text.indexOf(':') + 1);
        String kind = text.substring(0, Math.max(0, text.indexOf(':'))).toLowerCase(Locale.ROOT);
        boolean domain = Names.isHostName(value.replaceFirst("^\\.", ""));
        if (kind.equals("ip")) {
            IpRange range = IpRange.parse(value);
            return new GeneralName(
                    GeneralName.iPAddress,
                    new DEROctetString(org.bouncycastle.util.Arrays.concatenate(
                            range.address().toArray(), range.mask().toArray())));
        } else if (kind.equals("dn")) {
            return new GeneralName(Names.parse(value));
        } else if (kind.equals("dns") && Names.isHostName(value)) {
            return new GeneralName(GeneralName.dNSName, value);
        } else if (kind.equals("dns") && Names.isHostName(value.replaceFirst("^\\*?\\.", ""))) {
            throw Problem.INVALID.because("verifiers differ on '" + Text.brief(text) + "'. Write DNS:"
                    + value.replaceFirst("^\\*?\\.", "") + ", which covers that name and all below it.");
        } else if (kind.equals("email") && domain) {
            return new GeneralName(GeneralName.rfc822Name, value);
        } else if (kind.equals("uri") && domain) {
            return new GeneralName(GeneralName.uniformResourceIdentifier, value);
        }
        throw Problem.INVALID.because(
                "'" + Text.brief(text)
                        + "' is not a name constraint such as DNS:example.com, IP:10.0.0.0/8, email:example.com, URI:.example.com or DN:O=Example");
    }

    /** @param earlier whose permitted or excluded names stay, if the profile has none in their place */
    static Optional<NameConstraints> of(Profile profile, Optional<NameConstraints> earlier) {
        Optional<GeneralSubtree[]> permitted = Optional.of(subtrees(profile.permittedNames()))
                .filter(own -> own.length > 0)
                .or(() -> earlier.map(NameConstraints::getPermittedSubtrees));
        Optional<GeneralSubtree[]> excluded = Optional.of(subtrees(profile.excludedNames()))
                .filter(own -> own.length > 0)
                .or(() -> earlier.map(NameConstraints::getExcludedSubtrees));
        return permitted
                .or(() -> excluded)
                .map(any -> new NameConstraints(permitted.orElse(null), excluded.orElse(null)));
    }

    /** Refuses a certificate that no relying party would accept under this chain. */
    public static void requireWithin(
            List<X509CertificateHolder> chain, X500Name subject, List<GeneralName> names, boolean forCa) {
        PKIXNameConstraintValidator validator = new PKIXNameConstraintValidator();
        for (int depth = 0; depth < chain.size(); depth++) {
            Extensions extensions = chain.get(depth).getExtensions();
            BigInteger pathLength = Optional.ofNullable(BasicConstraints.fromExtensions(extensions))
                    .map(BasicConstraints::getPathLenConstraint)
                    .orElse(null);
            if (forCa && pathLength != null && pathLength.compareTo(BigInteger.valueOf(depth)) <= 0) {
                throw Problem.REFUSED.because("the path length of "
                        + Text.brief(Names.format(chain.get(depth).getSubject())) + " allows no further CA below it");
            }
            Optional<NameConstraints> constraints = Optional.ofNullable(NameConstraints.getInstance(
                    Extensions.getExtensionParsedValue(extensions, Extension.nameConstraints)));
            constraints.map(NameConstraints::getPermittedSubtrees).ifPresent(validator::intersectPermittedSubtree);
            constraints
                    .map(NameConstraints::getExcludedSubtrees)
                    .ifPresent(excluded -> Arrays.stream(excluded).forEach(validator::addExcludedSubtree));
        }
        for (GeneralName name : Stream.concat(
                        names.stream(), subject.size() == 0 ? Stream.empty() : Stream.of(new GeneralName(subject)))
                .toList()) {
            try {
                validator.checkPermitted(name);
                validator.checkExcluded(name);
            } catch (NameConstraintValidatorException e) {
                throw Problem.REFUSED.because(
                        Text.brief(GeneralNameText.of(name)) + " is outside the name constraints of this CA's chain",
                        e);
            }
        }
    }

    static GeneralSubtree[] subtrees(Optional<List<String>> entries) {
        return entries.orElse(List.of()).stream()
                .map(entry -> new GeneralSubtree(parse(entry)))
                .toArray(GeneralSubtree[]::new);
    }
}
