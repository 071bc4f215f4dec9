package io.coseal.signer.admin;

import io.coseal.signer.x509.ChainConstraints;
import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.Names;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;

/**
 * The policy that a new built-in CA starts with. It gives a requester no more than the CA's own profiles would.
 *
 * @param serviceUrl what {service} stands for in the profiles' URLs
 */
public record InitialPolicy(Profiles profiles, String serviceUrl) {
    /** A leaf that claims it passes for one of every policy. */
    private static final String ANY_POLICY = "2.5.29.32.0";

    /** @param ownOids the certificate policies of the CA's own certificate */
    Policy of(String ca, X500Name subject, ChainConstraints constraints, List<String> ownOids, boolean inCustody) {
        List<String> oids = Stream.concat(
                        ownOids.stream().filter(oid -> !oid.equals(ANY_POLICY)),
                        leaves().flatMap(profile -> profile.policies().orElse(List.of()).stream()))
                .distinct()
                .toList();
        List<String> urls = leaves().flatMap(profile -> profile.urls(serviceUrl, ca))
                .distinct()
                .toList();
        String issuer = Names.format(subject);
        PermittedNames names = constraints.permitted();
        // The service drafts from profiles.json, which operators may edit with no approval, so it is exempt.
        return (inCustody ? Policy.forCustodians(issuer, names) : Policy.standard(issuer, names))
                .with(new Restrictions(
                        constraints.excluded(),
                        oids,
                        urls,
                        /* respondersForRequesters= */ false,
                        /* exemptService= */ true,
                        names.leaveRoomForDirectoryNames()));
    }

    /** For a CA's next key: the old key's policy, with the new generation's addresses in place of the old one's. */
    Policy carriedOver(Policy old, String oldAddress, String address) {
        Restrictions rules = old.restrictions();
        List<String> from = leaves().flatMap(profile -> profile.urls(serviceUrl, oldAddress))
                .toList();
        List<String> to =
                leaves().flatMap(profile -> profile.urls(serviceUrl, address)).toList();
        List<String> urls = rules.urls().stream()
                .map(url -> from.contains(url) ? to.get(from.indexOf(url)) : url)
                .distinct()
                .toList();
        return old.with(new Restrictions(
                rules.excludedNames(),
                rules.policyOids(),
                urls,
                rules.respondersForRequesters(),
                rules.exemptService(),
                rules.directoryNames(),
                rules.proof()));
    }

    private Stream<Profile> leaves() {
        return profiles.profiles().stream().filter(profile -> profile.kind() != Profile.Kind.CA);
    }
}
