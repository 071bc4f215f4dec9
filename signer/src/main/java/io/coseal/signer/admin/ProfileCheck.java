package io.coseal.signer.admin;

import io.coseal.signer.x509.Profile;
import io.coseal.signer.x509.Profiles;
import io.coseal.wire.policy.PermittedNames;
import io.coseal.wire.policy.Policy;
import io.coseal.wire.policy.Restrictions;
import io.coseal.wire.x509.KeyPurposes;
import io.coseal.wire.x509.KeyUsageBit;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.KeyPurposeId;

/** What would keep a well-formed file of profiles from working. */
public final class ProfileCheck {
    private ProfileCheck() {}

    public static List<String> of(Profiles profiles) {
        return Stream.of("root", "intermediate", "ocsp-responder")
                .filter(name -> profiles.find(name).isEmpty())
                .map(name -> "profile " + name + " is missing, and the CA needs it")
                .toList();
    }

    /** @param address the CA's name in URLs */
    public static List<String> against(Policy policy, Profiles profiles, String serviceUrl, String address) {
        Restrictions rules = policy.restrictions();
        List<KeyPurposeId> purposes =
                policy.extendedKeyUsages().stream().map(KeyPurposes::oid).toList();
        return profiles.profiles().stream()
                .filter(profile -> profile.kind() == Profile.Kind.SERVER || profile.kind() == Profile.Kind.LEAF)
                .flatMap(profile -> Stream.of(
                                Stream.of(profile.days() + " days")
                                        .filter(any -> profile.days() > policy.longestValidityDays()),
                                profile.keyUsages().stream()
                                        .filter(usage -> !policy.keyUsages().contains(usage))
                                        .map(KeyUsageBit::toString),
                                profile.extendedKeyUsages().orElse(List.of("any")).stream()
                                        .filter(purpose -> !purposes.contains(KeyPurposes.oid(purpose))),
                                profile.policies().orElse(List.of()).stream()
                                        .filter(oid -> !rules.exemptService() && !allows(rules.policyOids(), oid)),
                                profile.urls(serviceUrl, address)
                                        .filter(url -> !rules.exemptService() && !allows(rules.urls(), url)))
                        .flatMap(refused -> refused)
                        .map(what -> "profile " + profile.name() + ": the policy does not allow " + what))
                .toList();
    }

    private static boolean allows(List<String> listed, String entry) {
        return listed.contains(PermittedNames.WILDCARD) || listed.contains(entry);
    }
}
