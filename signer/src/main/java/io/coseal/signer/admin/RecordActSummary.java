package io.coseal.signer.admin;

import io.coseal.wire.policy.AcmePolicy;
import io.coseal.wire.policy.Credential;
import io.coseal.wire.policy.ProfileTerms;
import io.coseal.wire.statement.Act;
import io.coseal.wire.x509.Names;
import io.coseal.wire.x509.ToBeSigned;
import java.util.ArrayList;
import java.util.List;

/** The acts that the nodes keep on record, in plain words. */
final class RecordActSummary {
    private RecordActSummary() {}

    /** A headline, and then the details. */
    static List<String> of(Act act) {
        if (act instanceof Act.AddCredential added) {
            return of(added.credential());
        } else if (act instanceof Act.RemoveCredential removed) {
            return List.of("Remove credential " + removed.name());
        } else if (act instanceof Act.SetAcme acme) {
            return acme.policy()
                    .map(policy -> of(acme.ca(), policy))
                    .orElse(List.of("Turn ACME off for CA " + acme.ca()));
        } else if (act instanceof Act.SetEst est) {
            return List.of("Turn EST " + (est.enabled() ? "on" : "off") + " for CA " + est.ca());
        } else if (act instanceof Act.PartitionCrls partitions) {
            return List.of(
                    "Let CA " + partitions.ca() + " partition its CRLs",
                    "A client that ignores a CRL's issuing distribution point could then miss a revocation. This cannot be undone.");
        } else if (act instanceof Act.RetireCa retirement) {
            return List.of(
                    "Retire CA " + retirement.name(),
                    "It issues no more, and goes on with CRLs and OCSP. This cannot be undone.");
        } else if (act instanceof Act.DeleteKey deletion) {
            return List.of(
                    "Delete key " + deletion.name(),
                    "Its public key's SHA-256 is " + deletion.publicKey().fingerprint(),
                    "Every node erases its share. This cannot be undone.");
        } else if (act instanceof Act.RevokeCa revocation) {
            ToBeSigned.Cert certificate = ToBeSigned.Cert.onRecord(revocation.toBeSigned());
            return List.of(
                    "Revoke the CA certificate of "
                            + Names.format(certificate.tbs().getSubject()) + ", and so all that is below it",
                    "Issuer: " + Names.format(certificate.tbs().getIssuer()),
                    "Serial: " + certificate.serial(),
                    "Reason: " + revocation.reason() + ". This cannot be undone.");
        }
        return List.of(
                "From now on, revoking a CA's certificate needs the administrators' quorum",
                "The CA certificates with these serials are approved as revoked: "
                        + ((Act.RequireRevocationQuorum) act).earlier());
    }

    private static List<String> of(Credential credential) {
        List<String> lines = new ArrayList<>(List.of(
                "Add credential " + credential.name() + " for CA " + String.join(", ", credential.cas()) + ", until "
                        + credential.expires(),
                "Its key's SHA-256 is " + credential.identity().publicKey().fingerprint()));
        lines.addAll(PolicySummary.of(credential.permittedNames(), credential.excludedNames()));
        credential.profiles().forEach(terms -> lines.add(describe(terms)));
        if (credential.profiles().isEmpty()) {
            lines.add("Any profile that cannot sign certificates or OCSP responses");
        }
        return lines;
    }

    private static List<String> of(String ca, AcmePolicy policy) {
        return List.of(
                "Let CA " + ca + " issue by ACME, to "
                        + (policy.requireBinding() ? "any account that is bound to a credential and" : "anyone who")
                        + " proves a name",
                describe(policy.profile()),
                "The nodes connect to ports " + policy.httpPort() + " and " + policy.tlsPort() + ", in "
                        + (policy.networks().isEmpty()
                                ? "any network but loopback, link-local and other special ones"
                                : String.join(", ", policy.networks())),
                "Resolver: " + policy.resolver().orElse("each node's own"),
                policy.caaIdentity()
                        .map(name -> "CAA records must allow " + name)
                        .orElse("CAA records are not checked"));
    }

    private static String describe(ProfileTerms terms) {
        return "Profile %s: up to %d days, usages %s, for %s, certificate policies %s"
                .formatted(
                        terms.name(), terms.days(), terms.keyUsages(), terms.extendedKeyUsages(), terms.policyOids());
    }
}
